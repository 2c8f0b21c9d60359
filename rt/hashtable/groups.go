// Package hashtable holds the pointer-free tables behind group and join.
package hashtable

import (
	"math/bits"

	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/row"
)

const (
	addressBits = 48
	addressMask = 1<<addressBits - 1

	minSlots = 256
	// Up to trialSlots a table grows without asking whether that pays.
	trialSlots = 64 << 10
	// A table pays if it finds a key at least once in payingRatio insertions.
	payingRatio = 32
	// bypassRows are passed through by a table that does not pay, before it tries again.
	bypassRows = 1 << 20
)

// Groups finds the row that holds a key's aggregates. The rows lie in an
// exchange.Writer; the table is only an index over some of them. When it is
// full or the rows spill it forgets them, and a key that comes again starts a
// second row: a later stage combines the two. A row that has been superseded
// is Flagged.
type Groups struct {
	Rows *exchange.Writer

	pool     *mem.Pool
	block    []byte
	slots    []uint64 // a tag over an address, or zero
	shift    uint
	at       uint64 // the slot where the last search stopped
	count    int
	maxSlots int
	spills   int

	adaptive  bool
	searches  int // since the table was last empty
	bypass    int
	forgotten bool
}

// NewGroups returns a table for a stream of rows, which gives up indexing while
// keys hardly repeat. Its index takes at most size bytes.
func NewGroups(pool *mem.Pool, rows *exchange.Writer, size int) *Groups {
	g := NewSizedGroups(pool, rows, size, 0)
	g.adaptive = true
	return g
}

// NewSizedGroups returns a table for up to the given number of keys, which
// indexes every row for as long as it can.
func NewSizedGroups(pool *mem.Pool, rows *exchange.Writer, size, keys int) *Groups {
	// Growing holds the old index beside the new.
	g := &Groups{Rows: rows, pool: pool, maxSlots: 1 << (bits.Len(uint(max(size/12, 4))) - 1)}
	g.resize(min(max(1<<bits.Len(uint(2*keys)), minSlots), g.maxSlots))
	return g
}

func tagOf(hash uint64) uint64 { return hash >> (64 - row.HashBits) << addressBits }

// Find returns a row that may have the key with this hash, or zero. If its key
// differs, Next gives the next candidate.
func (g *Groups) Find(hash uint64) row.Row {
	if g.bypass > 0 {
		return 0
	}
	g.searches++
	return g.search(row.Spread(hash)>>(g.shift&63), hash)
}

// Next continues the last search.
func (g *Groups) Next(hash uint64) row.Row { return g.search(g.at+1, hash) }

func (g *Groups) search(at, hash uint64) row.Row {
	for ; ; at++ {
		at &= uint64(len(g.slots) - 1)
		if slot := g.slots[at]; slot == 0 || slot^tagOf(hash) <= addressMask {
			g.at = at
			return row.Row(slot & addressMask)
		}
	}
}

// Prefetch starts loading the slot where the search for a row's key will
// begin, and the rows that follow it in its page.
func (g *Groups) Prefetch(r row.Row) {
	const readAhead = row.BatchRows * row.CacheLine
	row.Prefetch(row.At(g.block)+row.Row(row.Spread(r.Hash())>>(g.shift&63)*8), r+readAhead)
}

// Insert adds a row for the key that the last search did not find.
func (g *Groups) Insert(hash uint64, size int) row.Row {
	if g.bypass > 0 {
		g.bypass--
		return g.Rows.Add(hash, size)
	}
	if g.Rows.Overdrawn() {
		g.Rows.Spill()
	}
	r := g.Rows.Add(hash, size)
	if g.spills != g.Rows.Spills() || g.count >= g.capacity() {
		g.makeRoom()
		if g.bypass > 0 {
			return r
		}
		g.at = g.vacancy(hash)
	}
	g.slots[g.at] = tagOf(hash) | uint64(r)
	g.count++
	return r
}

// capacity keeps a small table sparse, where that costs no cache misses and
// saves mispredicted probes.
func (g *Groups) capacity() int {
	if g.adaptive && len(g.slots) < trialSlots {
		return len(g.slots) / 4
	}
	return len(g.slots) / 2
}

func (g *Groups) makeRoom() {
	switch {
	case g.spills != g.Rows.Spills():
		g.forget()
	case g.adaptive && len(g.slots) >= trialSlots && (g.searches-g.count)*payingRatio < g.count:
		g.forget()
		g.bypass = bypassRows
	case len(g.slots) < g.maxSlots:
		g.resize(2 * len(g.slots))
	default:
		g.forget()
	}
}

func (g *Groups) forget() {
	clear(g.slots)
	g.count, g.searches, g.spills, g.forgotten = 0, 0, g.Rows.Spills(), true
}

func (g *Groups) vacancy(hash uint64) uint64 {
	at := row.Spread(hash) >> (g.shift & 63)
	for g.slots[at] != 0 {
		at = (at + 1) & uint64(len(g.slots)-1)
	}
	return at
}

func (g *Groups) resize(slots int) {
	oldBlock, old := g.block, g.slots
	g.block = g.pool.Get(8 * slots)
	g.slots, g.shift = mem.View[uint64](g.block, slots), uint(64-bits.TrailingZeros(uint(slots)))
	clear(g.slots)
	for _, slot := range old {
		if slot != 0 {
			g.slots[g.vacancy(row.Row(slot&addressMask).Hash())] = slot
		}
	}
	g.pool.Put(oldBlock)
}

// Complete reports whether every key has exactly one row that is not Flagged.
func (g *Groups) Complete() bool { return !g.forgotten }

// Replace supersedes r, the row that was last found or inserted, with a copy of another.
func (g *Groups) Replace(r, with row.Row) { g.supersede(r, with, with.Size()) }

// SetString sets the string in field i of r, the row that was last found or
// inserted. Field i+1 is the room that the string has. If that is too little,
// the row moves; SetString returns where it now is.
func (g *Groups) SetString(r row.Row, i int, s string) row.Row {
	if len(s) <= int(r.Word(i+1)) {
		r.SetString(i, r.Offset(i), s)
		return r
	}
	end := r.Size()
	room := row.Padded(max(len(s), min(2*int(r.Word(i+1)), row.MaxSize/4)))
	r = g.supersede(r, r, end+room)
	r.SetString(i, end, s)
	r.SetWord(i+1, uint64(room))
	return r
}

func (g *Groups) supersede(old, content row.Row, size int) row.Row {
	r := g.Rows.AddPinned(old.Hash(), size)
	r.CopyFrom(content)
	old.Flag()
	switch {
	case g.slots[g.at]&addressMask != uint64(old) || g.bypass > 0:
		// The row is not in the index.
	case g.Rows.Overdrawn():
		g.forget() // so that the next row is an insertion, which may spill
	default:
		g.slots[g.at] = tagOf(old.Hash()) | uint64(r)
	}
	return r
}

// Close frees the index and leaves the rows.
func (g *Groups) Close() {
	g.pool.Put(g.block)
	g.block, g.slots = nil, nil
}
