package hashtable

import "github.com/pipec-dev/pipec/rt/row"

// Slot is Candidates for one hash, in a table from NewJoin.
func (t *Join) Slot(hash uint64) (start, end row.Row) {
	words := t.directory[hash>>(t.shift&63):]
	return t.rows.Start + row.Row(words[0]>>tagBits), t.rows.Start + row.Row(words[1]>>tagBits)
}
