package parquet

import (
	"github.com/pipec-dev/pipec/rt"
	"github.com/pipec-dev/pipec/rt/value"
)

// BatchRows is the most rows in a Batch, few enough for its vectors to stay in the cache.
const BatchRows = 1024

// State says whether a row of a Vector has a value.
type State uint8

// The states. A Bad value is an error only once a job needs it.
const (
	Present State = iota
	Null
	Bad
)

// Vector is one column of a Batch.
type Vector[T any] struct {
	Values [BatchRows]T
	marks
}

type marks struct {
	State [BatchRows]State
	// marked is set if any state may be other than Present.
	marked  bool
	reasons []string // by row
}

func (m *marks) reset() {
	if m.marked {
		m.State, m.marked = [BatchRows]State{}, false
	}
}

func (m *marks) reject(row int, reason string) {
	if m.reasons == nil {
		m.reasons = make([]string, BatchRows)
	}
	m.State[row], m.reasons[row], m.marked = Bad, reason, true
}

func (v *Vector[T]) repeat(value T, ok bool) bool {
	fill(v.Values[:], value)
	return ok
}

// vectors holds a column's one vector, in the field for its type.
type vectors struct {
	*marks
	ints   *Vector[int64]
	floats *Vector[float64]
	wides  *Vector[value.Int128]
	texts  *Vector[string]
	bools  *Vector[bool]
}

// Batch is some rows. Columns are numbered as they were given to NewSource.
type Batch struct {
	rows    int
	vectors []vectors
	columns []Column
	path    string
	first   int64 // the rows of the file that come before it
}

// Len returns the number of rows. The compiler sees that it is within every vector.
func (b *Batch) Len() int { return min(b.rows, BatchRows) }

// Ints returns a column of ints, dates, timestamps or decimals of up to 18 digits.
func (b *Batch) Ints(column int) *Vector[int64] { return b.vectors[column].ints }

// Floats returns a column of floats.
func (b *Batch) Floats(column int) *Vector[float64] { return b.vectors[column].floats }

// Wides returns a column of decimals of over 18 digits.
func (b *Batch) Wides(column int) *Vector[value.Int128] { return b.vectors[column].wides }

// Texts returns a column of strings, bytes or lists.
func (b *Batch) Texts(column int) *Vector[string] { return b.vectors[column].texts }

// Bools returns a column of bools.
func (b *Batch) Bools(column int) *Vector[bool] { return b.vectors[column].bools }

// BadValue returns the error for a value that is Bad, or Null where that is not allowed.
//
//go:noinline
func (b *Batch) BadValue(row, column int) error {
	declared := b.columns[column]
	err := &rt.DataError{Path: b.path, Line: b.first + int64(row) + 1, Column: declared.Name}
	if marks := b.vectors[column].marks; marks.State[row] == Bad {
		err.Reason = marks.reasons[row]
	} else {
		err.Reason = "the value is null; to allow that, declare the column as " + declared.Type.String() + "?"
	}
	return err
}
