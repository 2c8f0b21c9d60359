package value

import "unsafe"

// Scratch holds the strings that one worker's expressions make. They are valid
// until the next Reset: growing leaves the old buffer to the strings that are
// in it. The zero value is ready to use.
type Scratch struct{ buf []byte }

// Reset gives up the strings made so far.
func (s *Scratch) Reset() { s.buf = s.buf[:0] }

// Buffer returns a slice to append to and then pass to Take.
func (s *Scratch) Buffer() []byte { return s.buf }

// Take returns what has been appended to the result of Buffer.
func (s *Scratch) Take(buf []byte) string {
	text := buf[len(s.buf):]
	s.buf = buf
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Concat joins strings.
func (s *Scratch) Concat(parts ...string) string {
	buf := s.buf
	for _, part := range parts {
		buf = append(buf, part...)
	}
	return s.Take(buf)
}
