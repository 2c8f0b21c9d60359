package sorter

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/rt/row"
)

// entry stands for a row while a run is sorted.
type entry struct {
	prefix uint64 // 8 bytes of the key, from the depth that sorting has reached
	row    row.Row
}

const (
	entrySize     = 16
	insertionSize = 20
	maxRadixBits  = 11
	// Beyond maxDepth, comparing whole keys beats reading them 8 bytes at a time.
	maxDepth = 256
)

// sortEntries stably sorts entries whose keys agree before depth. It splits them
// by the highest bits in which their prefixes differ, so bits that all share
// cost nothing. spare is as long as entries.
func sortEntries(entries, spare []entry, depth int) {
	if len(entries) <= insertionSize {
		insertionSort(entries)
		return
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.prefix ^ entries[0].prefix
	}
	if differing == 0 {
		sortDeeper(entries, spare, depth+8)
		return
	}
	if len(entries) >= minPacked && len(entries) <= maxPacked && bits.Len64(differing) > maxRadixBits {
		sortPacked(entries, spare, bits.Len64(differing), depth)
		return
	}
	width := min(bits.Len(uint(len(entries))), maxRadixBits, bits.Len64(differing))
	shift, mask := uint(bits.Len64(differing)-width)&63, uint64(1)<<width-1
	if width <= 8 {
		var ends [1 << 8]uint32
		distribute(entries, spare, ends[:mask+1], shift, depth)
	} else {
		sortWide(entries, spare, mask, shift, depth)
	}
}

// sortWide keeps its large counters off the stack of the many small calls.
//
//go:noinline
func sortWide(entries, spare []entry, mask uint64, shift uint, depth int) {
	var ends [1 << maxRadixBits]uint32
	distribute(entries, spare, ends[:mask+1], shift, depth)
}

func distribute(entries, spare []entry, ends []uint32, shift uint, depth int) {
	mask := uint64(len(ends) - 1)
	for _, e := range entries {
		ends[e.prefix>>(shift&63)&mask]++
	}
	var start, largest uint32
	for i, count := range ends {
		ends[i] = start
		start += count
		largest = max(largest, count)
	}
	for _, e := range entries {
		end := &ends[e.prefix>>(shift&63)&mask]
		spare[*end] = e
		*end++
	}
	copy(entries, spare)
	if largest <= insertionSize {
		insertionSort(entries) // one pass, without a mispredicted branch per bucket
		return
	}
	start = 0
	for _, end := range ends {
		if end-start > 1 {
			sortEntries(entries[start:end], spare[start:end], depth)
		}
		start = end
	}
}

// sortDeeper sorts entries whose keys, padded with zeros, agree before depth.
func sortDeeper(entries, spare []entry, depth int) {
	shortest, longest := row.MaxSize, 0
	for i, e := range entries {
		key := keyOf(e.row)
		shortest, longest = min(shortest, len(key)), max(longest, len(key))
		entries[i].prefix = row.Prefix(key, depth)
	}
	switch {
	case longest > depth && depth < maxDepth:
		sortEntries(entries, spare, depth)
	case longest > depth || shortest != longest:
		slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(keyOf(a.row), keyOf(b.row)) })
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0; j-- {
			before := entries[j-1]
			if before.prefix < e.prefix || before.prefix == e.prefix && keyOf(before.row) <= keyOf(e.row) {
				break
			}
			entries[j] = before
		}
		entries[j] = e
	}
}
