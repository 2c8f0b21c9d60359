package sorter

import (
	"math"
	"math/bits"

	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/spill"
)

// readAhead is how far beyond a merged row its run is prefetched. The processor
// cannot follow a hundred streams by itself.
const readAhead = 512

// cursor is the unread rows of a run.
type cursor struct {
	page   row.Page // empty at the end of the run
	run    *Run
	next   int64 // the offset of the frame after page
	reader spill.Reader
}

func (c *cursor) load() {
	if c.next < c.run.end {
		frame := c.reader.Read(c.run.file, c.next)
		c.page, c.next = frame.Page, frame.Next
	}
}

// open moves to a place in a run, and counts the rows before it.
func (c *cursor) open(pool *mem.Pool, run *Run, start mark, from *Bound) (rank int64) {
	c.page, c.run, c.next, c.reader.Pool = row.Page{}, run, start.offset, pool
	if run.file == nil {
		c.page, c.next = row.PageOf(run.block[c.next:run.end]), run.end
	}
	c.load()
	for rank = start.rank; from != nil && c.page.Size() > 0 && BoundOf(c.page.Start).Compare(*from) < 0; rank++ {
		if c.page.Start = c.page.Start.Next(); c.page.Size() == 0 {
			c.load()
		}
	}
	return rank
}

// contender is a cursor's first row in the tournament.
type contender struct {
	prefix uint64
	cursor uint64
}

// merger is a tree of losers: each node holds the row that lost the match there.
type merger struct {
	cursors []cursor
	losers  []contender
	to      *Bound
	skip    int    // bytes that all keys in the range share
	last    uint64 // the prefix of to
}

// Merge gives emit the rows of the runs that lie in a range, in order, until it
// returns false. A batch is valid during the call.
func Merge(pool *mem.Pool, runs []*Run, within Range, emit func([]row.Row) bool) {
	if len(runs) == 0 {
		return
	}
	m := merger{cursors: make([]cursor, len(runs)), losers: make([]contender, len(runs)), to: within.To, last: math.MaxUint64}
	if within.To != nil {
		for from, to := within.From, within.To.Key; from != nil && m.skip < min(len(from.Key), len(to)) && from.Key[m.skip] == to[m.skip]; {
			m.skip++
		}
		m.last = row.Prefix(within.To.Key, m.skip)
	}
	for i, run := range runs {
		m.cursors[i].open(pool, run, run.skim(within.From), within.From)
		defer m.cursors[i].reader.Close()
	}
	m.run(m.play(1), emit)
}

func (m *merger) run(winner contender, emit func([]row.Row) bool) {
	batch := make([]row.Row, 0, row.BatchRows/2)
	for {
		c := &m.cursors[winner.cursor]
		r := c.page.Start
		if r == c.page.End {
			break
		}
		batch = append(batch, r)
		row.Prefetch(r+readAhead, r+readAhead+row.CacheLine)
		c.page.Start = r.Next()
		// The next frame overwrites rows of the batch.
		reload := c.page.Size() == 0
		if reload || len(batch) == cap(batch) {
			if !emit(batch) {
				return
			}
			batch = batch[:0]
			if reload {
				c.load()
			}
		}
		// A row in the same place as the last wins all that it did, so a hot key skips the tree.
		next := m.first(winner.cursor)
		if next.prefix != winner.prefix || reload || c.page.Size() == 0 || BoundOf(c.page.Start) != BoundOf(r) {
			winner = m.replay(next)
		}
	}
	if len(batch) > 0 {
		emit(batch)
	}
}

// first returns a cursor's contender, and ends the cursor once it leaves the range.
func (m *merger) first(i uint64) contender {
	c := &m.cursors[i]
	if c.page.Size() > 0 {
		key := keyOf(c.page.Start)
		prefix := row.Prefix(key, m.skip)
		if m.to == nil || prefix < m.last && (m.skip == 0 || len(key) >= m.skip && key[:m.skip] == m.to.Key[:m.skip]) ||
			BoundOf(c.page.Start).Compare(*m.to) < 0 {
			return contender{prefix, i}
		}
		c.page = row.Page{}
	}
	return contender{math.MaxUint64, i}
}

// play fills the tree below a node and returns its winner.
func (m *merger) play(node int) contender {
	if node >= len(m.losers) {
		return m.first(uint64(node - len(m.losers)))
	}
	a, b := m.play(2*node), m.play(2*node+1)
	if b.prefix < a.prefix || b.prefix == a.prefix && m.before(b.cursor, a.cursor) {
		a, b = b, a
	}
	m.losers[node] = b
	return a
}

// replay plays a cursor's new row up the tree. Who wins is a coin toss, so the
// swap is done with masks rather than a branch.
func (m *merger) replay(c contender) contender {
	losers := m.losers
	for node := (c.cursor + uint64(len(losers))) / 2; node > 0; node /= 2 {
		other := &losers[node]
		_, loses := bits.Sub64(other.prefix, c.prefix, 0)
		if other.prefix == c.prefix {
			loses = row.Bit(m.before(other.cursor, c.cursor), 0)
		}
		prefixes, cursors := (other.prefix^c.prefix)&-loses, (other.cursor^c.cursor)&-loses
		other.prefix, other.cursor = other.prefix^prefixes, other.cursor^cursors
		c.prefix, c.cursor = c.prefix^prefixes, c.cursor^cursors
	}
	return c
}

// before compares the first rows of two cursors in full.
func (m *merger) before(i, j uint64) bool {
	a, b := m.cursors[i].page, m.cursors[j].page
	if a.Size() == 0 || b.Size() == 0 {
		return a.Size() > 0
	}
	order := BoundOf(a.Start).Compare(BoundOf(b.Start))
	return order < 0 || order == 0 && i < j
}
