package dsl

import "cmp"

// Position is a place in a file. Lines and columns count from 1, columns in
// characters.
type Position struct{ Line, Column int }

// Range is the text from Start up to End.
type Range struct{ Start, End Position }

// Compare orders positions as they are in the file.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// Contains reports whether the character at p is in the range.
func (r Range) Contains(p Position) bool { return r.Start.Compare(p) <= 0 && p.Compare(r.End) < 0 }
