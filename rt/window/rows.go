package window

import (
	"iter"
	"math"
	"slices"

	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sorter"
	"github.com/pipec-dev/pipec/rt/spill"
)

// checkEvery is how many rows a cursor passes between looking for cancellation.
const checkEvery = 1 << 14

// Rows is some partitions, sorted and numbered from 0.
type Rows struct {
	// Start and End bound the rows of the current key.
	Start, End int

	space  spill.Space
	check  func()
	count  int
	sorted []row.Row     // if they fit in memory
	runs   []*sorter.Run // if not
	blocks [][]byte
	stops  []func()

	scout *Cursor
	key   []byte
	state []byte
	used  int // bytes of state
	peer  []byte
}

// Sort orders rows within about size bytes. It and the cursors call check now
// and then, which may abort.
func Sort(space spill.Space, from exchange.Rows, size int, check func()) *Rows {
	count, bytes := from.Size()
	rows := &Rows{space: space, check: check, count: count}
	need := bytes + count*(sorter.SortingSize+row.WordSize)
	if need <= size || space.Share.Take(need) {
		rows.sortInMemory(from, bytes)
		if need > size {
			rows.stops = append(rows.stops, func() { space.Share.Give(need) })
		}
	} else {
		rows.sortInRuns(from, size)
	}
	rows.scout = rows.Cursor()
	return rows
}

// sortInMemory gathers the rows first: that costs less than sorting them where they lie.
func (rows *Rows) sortInMemory(from exchange.Rows, bytes int) {
	pool := rows.space.Pool
	rows.blocks = [][]byte{pool.Get(bytes), pool.Get(rows.count * row.WordSize)}
	gathered := rows.blocks[0][:0]
	for page := range from.Pages {
		gathered = append(gathered, page.Bytes()...)
	}
	page := row.PageOf(gathered)
	rows.sorted = page.Take(mem.View[row.Row](rows.blocks[1], rows.count)[:0])
	sorter.SortRows(pool, rows.sorted)
}

// sortInRuns leaves so few runs that every cursor can merge them for itself.
func (rows *Rows) sortInRuns(from exchange.Rows, size int) {
	const cursors = 16
	w := sorter.NewWriter(rows.space, size, 0, sorter.NoLimit)
	for page := range from.Pages {
		rows.check()
		for r := page.Start; r < page.End; r = r.Next() {
			w.Add(r.Size()).CopyFrom(r)
		}
	}
	for rows.runs = w.Finish(); len(rows.runs) > sorter.FanIn(rows.runs, size/cursors); {
		var merged []*sorter.Run
		for group := range slices.Chunk(rows.runs, sorter.FanIn(rows.runs, size)) {
			merged = append(merged, sorter.Combine(rows.space, group, 0))
		}
		sorter.Release(rows.space, rows.runs)
		rows.runs = merged
	}
}

// Close discards the rows.
func (rows *Rows) Close() {
	for _, stop := range rows.stops {
		stop()
	}
	for _, block := range append(rows.blocks, rows.state) {
		rows.space.Pool.Put(block)
	}
	sorter.Release(rows.space, rows.runs)
}

// NextKey moves on to the next key, and reports whether there is one.
func (rows *Rows) NextKey() bool {
	if rows.Start = rows.End; rows.Start == rows.count {
		return false
	}
	rows.key = append(rows.key[:0], keyOf(rows.scout.At(rows.Start))...)
	for rows.End++; rows.End < rows.count && keyOf(rows.scout.At(rows.End)) == string(rows.key); {
		rows.End++
	}
	return true
}

// NewPeer reports whether r, the next row, differs from the one before it in
// key or order. The last tie bytes of the order do not count.
func (rows *Rows) NewPeer(r row.Row, tie int) bool {
	key := r.String(sorter.KeyField)
	if key = key[:len(key)-tie]; key == string(rows.peer) {
		return false
	}
	rows.peer = append(rows.peer[:0], key...)
	return true
}

// Quantile returns the number of the row that holds a quantile of the key's first count rows.
func (rows *Rows) Quantile(fraction float64, count int64) int {
	above := math.Floor(float64(count) - float64(float64(count)*fraction))
	return rows.Start + max(int(count)-int(above), 1) - 1
}

// Middle returns the number of the lower (0) or upper (1) middle one of the key's first count rows.
func (rows *Rows) Middle(which int, count int64) int {
	return rows.Start + max(int(count)-1+which, 0)/2
}

// Cursor reads the rows going forwards.
type Cursor struct {
	rows  *Rows
	batch []row.Row
	first int // the number of the batch's first row
	next  func() ([]row.Row, bool)
}

// Cursor returns a new cursor.
func (rows *Rows) Cursor() *Cursor { return &Cursor{rows: rows} }

// At returns row i, which is valid until the next call. i must never fall.
func (c *Cursor) At(i int) row.Row {
	if i-c.first >= len(c.batch) {
		c.advance(i)
	}
	return c.batch[i-c.first]
}

func (c *Cursor) advance(i int) {
	rows := c.rows
	rows.check()
	if rows.runs == nil {
		c.first, c.batch = i, rows.sorted[i:min(i+checkEvery, rows.count)]
		return
	}
	if c.next == nil {
		var stop func()
		c.next, stop = iter.Pull(func(yield func([]row.Row) bool) { sorter.Merge(rows.space.Pool, rows.runs, sorter.Range{}, yield) })
		rows.stops = append(rows.stops, stop)
	}
	for more := true; i-c.first >= len(c.batch) && more; {
		c.first += len(c.batch)
		c.batch, more = c.next()
	}
}
