package bridge

// Empty returns a slice that is empty but not nil, with room for exactly size values.
func (c *Cells[T]) Empty(size int64) []T {
	n := int(size)
	if n == 0 || n > maxCellChunk/4 {
		return make([]T, 0, n)
	}
	if n > len(c.chunk)-c.used {
		c.renew(4*n, maxCellChunk)
	}
	c.used += n
	return c.chunk[c.used-n : c.used-n : c.used]
}
