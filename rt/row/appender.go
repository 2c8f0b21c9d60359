package row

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
