package hashtable

import (
	"cmp"
	"math"
	"slices"

	"github.com/pipec-dev/pipec/rt/row"
)

const (
	// minIndexed is the fewest bytes in a slot that are searched rather than tried one by one.
	minIndexed = 1 << 10
	// spanSize is no more than that of a row with a range and a column.
	spanSize = 32
)

// span is a row's range. The spans of a slot are sorted by low, and form a tree
// whose root is the middle one.
type span struct {
	low, high uint64
	highest   uint64  // in its subtree
	row       row.Row // zero in those that pad a slot
}

// spansOf returns the spans of a slot, which lie at the same offsets as its rows.
func (t *Join) spansOf(slot row.Page) []span {
	return t.spans[(slot.Start-t.rows.Start)/spanSize : (slot.End-t.rows.Start)/spanSize]
}

// Indexed reports whether a slot's rows can be found by Overlapping.
func (t *Join) Indexed(slot row.Page) bool { return t.rangeField != 0 && slot.Size() >= minIndexed }

// indexRanges indexes the long ones of some slots, given their words and where the first starts.
func (t *Join) indexRanges(words []uint64, offset int) {
	slot := row.Page{End: t.rows.Start + row.Row(offset)}
	for _, word := range words {
		if slot = (row.Page{Start: slot.End, End: t.rows.Start + row.Row(word>>tagBits)}); !t.Indexed(slot) {
			continue
		}
		all := t.spansOf(slot)
		spans := all[:0]
		for r := slot.Start; r < slot.End; r = r.Next() {
			spans = append(spans, span{low: r.Word(t.rangeField), high: r.Word(t.rangeField + 1), row: r})
		}
		slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
		for i := len(spans); i < len(all); i++ {
			all[i] = span{low: math.MaxUint64}
		}
		noteHighest(all)
	}
}

func noteHighest(spans []span) uint64 {
	if len(spans) == 0 {
		return 0
	}
	middle := len(spans) / 2
	spans[middle].highest = max(spans[middle].high, noteHighest(spans[:middle]), noteHighest(spans[middle+1:]))
	return spans[middle].highest
}

// Overlapping gives visit the rows of an Indexed slot whose low is at most the high
// of probe, and whose high is at least its low, until that returns false.
func (t *Join) Overlapping(slot row.Page, probe row.Row, visit func(row.Row) bool) {
	overlapping(t.spansOf(slot), probe.Word(t.rangeField), probe.Word(t.rangeField+1), visit)
}

func overlapping(spans []span, low, high uint64, visit func(row.Row) bool) bool {
	for len(spans) > 0 {
		middle := len(spans) / 2
		root := &spans[middle]
		switch {
		case root.highest < low:
			return true
		case root.low > high:
			spans = spans[:middle]
		case root.high >= low && root.row != 0 && !visit(root.row), !overlapping(spans[:middle], low, high, visit):
			return false
		default:
			spans = spans[middle+1:]
		}
	}
	return true
}
