package row

import (
	"fmt"
	"unsafe"
)

// Page is whole rows, one after another, from Start up to End.
type Page struct{ Start, End Row }

// PageOf returns the rows that fill b, which lies in a block of a mem.Pool.
func PageOf(b []byte) Page { return Page{At(b), At(b) + Row(len(b))} }

// Size is the page's size in bytes.
func (p Page) Size() int { return int(p.End - p.Start) }

// Bytes is the page as it is spilled or shipped.
func (p Page) Bytes() []byte { return unsafe.Slice((*byte)(p.Start.pointer(0)), p.Size()) }

// Take moves rows from the front of the page to rows, until that is at its capacity.
func (p *Page) Take(rows []Row) []Row {
	r, n := p.Start, len(rows)
	rows = rows[:cap(rows)]
	for ; r < p.End && n < len(rows); r, n = r.Next(), n+1 {
		rows[n] = r
	}
	p.Start = r
	return rows[:n]
}

// TakeLive is Take, but passes over rows that are Flagged.
func (p *Page) TakeLive(rows []Row) []Row {
	r, n := p.Start, len(rows)
	rows = rows[:cap(rows)]
	for ; r < p.End && n < len(rows); r = r.Next() {
		rows[n] = r
		n += int(Bit(!r.Flagged(), 0))
	}
	p.Start = r
	return rows[:n]
}

// BatchRows is the most rows that a kernel is given at once.
const BatchRows = 256

// CheckSize refuses a row that the format cannot hold.
func CheckSize(size int) error {
	if size > MaxSize {
		return fmt.Errorf("a row of %d bytes is over the limit of 128 MiB for a row that is joined, grouped or sorted", size)
	}
	return nil
}

// Cursor is the room that is left in a page being filled.
type Cursor struct {
	Next, End Row
	Rows      int // added so far, to any page
}

// Appender adds rows to the page that the top bits of their hash choose.
type Appender struct {
	Cursors []Cursor // a power of two of them
	Shift   uint     // brings the choosing bits of a hash to the bottom
	// Refill makes room for size bytes in the given cursor.
	Refill func(cursor, size int)
}

// Add returns a row of at least size bytes, whose fields the caller must all
// set before it adds another.
func (a *Appender) Add(hash uint64, size int) Row {
	size = Padded(size)
	i := int(hash>>(a.Shift&63)) & (len(a.Cursors) - 1)
	c := &a.Cursors[i]
	if int(c.End-c.Next) < size {
		a.Refill(i, size)
	}
	r := c.Next
	c.Next += Row(size)
	c.Rows++
	if len(a.Cursors) > 1 {
		Prefetch(c.Next+CacheLine, c.Next+2*CacheLine) // the processor cannot follow so many pages
	}
	r.Init(hash, size)
	return r
}

// Copy adds a copy of a row.
func (a *Appender) Copy(from Row) Row {
	r := a.Add(from.Hash(), from.Size())
	copy(r.Bytes(), from.Bytes())
	return r
}

// CopyPage adds a copy of each row of a page.
func (a *Appender) CopyPage(p Page) {
	for r := p.Start; r < p.End; r = r.Next() {
		a.Copy(r)
	}
}
