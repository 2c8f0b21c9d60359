// Package reducers holds the Go functions that the tests of reduce call.
package reducers

import (
	"errors"
	"iter"

	"github.com/pipec-dev/pipec/rt"
)

type Row struct {
	Key string
	Seq int64
}

type Summary struct {
	Key                 string
	Rows, First, Again  int64
	Part, Machine, Core int
}

// Summarise reads its rows whole, then in part, then through iter.Pull.
func Summarise(part rt.Part, rows iter.Seq[Row], emit func(Summary)) error {
	s := Summary{Part: part.Index, Machine: part.Machine, Core: part.Core}
	last := int64(-1)
	for row := range rows {
		if row.Seq <= last {
			return errors.New("rows are out of order")
		}
		s.Key, s.Rows, last = row.Key, s.Rows+1, row.Seq
	}
	for row := range rows {
		s.First = row.Seq
		break
	}
	next, stop := iter.Pull(rows)
	defer stop()
	for _, ok := next(); ok; _, ok = next() {
		s.Again++
	}
	emit(s)
	return nil
}

// Rename emits a column that has the key's name but other values.
func Rename(rows iter.Seq[Row], emit func(Row)) error {
	for row := range rows {
		emit(Row{Key: "x" + row.Key, Seq: row.Seq})
	}
	return nil
}

type Side struct{ Seq int64 }

type Pair struct{ Left, Right int64 }

// Cross is a join in which a missing side is -1.
func Cross(left, right iter.Seq[Side], emit func(Pair)) error {
	for l := range orMissing(left) {
		for r := range orMissing(right) {
			emit(Pair{l.Seq, r.Seq})
		}
	}
	return nil
}

func orMissing(rows iter.Seq[Side]) iter.Seq[Side] {
	return func(yield func(Side) bool) {
		empty := true
		for row := range rows {
			if empty = false; !yield(row) {
				return
			}
		}
		if empty {
			yield(Side{-1})
		}
	}
}

var (
	keptRows iter.Seq[Row]
	keptEmit func(Row)
)

// Misbehave does what its key says. It is for one worker.
func Misbehave(rows iter.Seq[Row], emit func(Row)) error {
	for row := range rows {
		switch row.Key {
		case "error":
			return errors.New("no good")
		case "panic":
			emit(row)
			panic("out of cheese")
		case "keep":
			keptRows, keptEmit = rows, emit
		case "use rows":
			keptRows(func(Row) bool { return true })
		case "use emit":
			keptEmit(row)
		default:
			emit(row)
		}
	}
	return nil
}
