package gz

import "math/bits"

// A table is indexed by a code's first bits. Longer codes go on in a second
// table, for each of which there is room after the first.
const (
	maxCode                        = 15
	lengthBits, distanceBits       = 11, 8
	lengthEntries, distanceEntries = 8192, 4096
	endSymbol                      = 256
	lengthSymbols, distanceSymbols = 286, 30
)

// entry is a symbol: in its low six bits the bits that it takes with its extra
// bits, then the bits of its code alone, flags, and its least value.
type entry uint32

const (
	codeShift, baseShift = 8, 16

	isEnd     entry = 1 << 7
	isLink    entry = 1 << 14 // its value is where a second table starts
	isRare    entry = 1 << 15 // the end, a link, or by itself no symbol at all
	isLiteral entry = 1 << 31
)

// value adds the extra bits, from bits that start with the symbol's code.
func (e entry) value(bits uint64) int {
	return int(e>>baseShift) + int(bits&(1<<(e&63)-1)>>(e>>codeShift&63))
}

func lengthEntry(symbol int) entry {
	switch n := entry(symbol - endSymbol - 1); {
	case symbol < endSymbol:
		return isLiteral | entry(symbol)<<baseShift
	case symbol == endSymbol:
		return isRare | isEnd
	case symbol >= lengthSymbols:
		return isRare
	case symbol == lengthSymbols-1:
		return maxMatch << baseShift
	case n < 4:
		return (3 + n) << baseShift
	default:
		return (3+(4+n%4)<<(n/4-1))<<baseShift | (n/4 - 1)
	}
}

func distanceEntry(symbol int) entry {
	switch n := entry(symbol); {
	case symbol >= distanceSymbols:
		return isRare
	case n < 2:
		return (1 + n) << baseShift
	default:
		return (1+(2+n%2)<<(n/2-1))<<baseShift | (n/2 - 1)
	}
}

// buildTable fills a table from each symbol's code length. It reports false if there are too many codes.
func buildTable(table []entry, first int, sizes []uint8, describe func(symbol int) entry) bool {
	var next [maxCode + 1]int
	for _, size := range sizes {
		next[size]++
	}
	for size, code := 1, 0; size <= maxCode; size++ {
		if next[size], code = code, (code+next[size])<<1; code > 2<<size {
			return false
		}
	}
	used := 1 << first
	fill(table[:used], 1, isRare)
	for symbol, size := range sizes {
		if size == 0 {
			continue
		}
		code := int(bits.Reverse16(uint16(next[size])) >> (16 - size))
		next[size]++
		e := describe(symbol) + entry(size) + entry(size)<<codeShift
		if int(size) <= first {
			fill(table[code:1<<first], 1<<size, e)
			continue
		}
		link, second := &table[code&(1<<first-1)], 1<<(maxCode-first)
		if *link&isLink == 0 {
			*link = isRare | isLink | entry(used)<<baseShift
			fill(table[used:used+second], 1, isRare)
			used += second
		}
		fill(table[*link>>baseShift:][code>>first:second], 1<<(int(size)-first), e)
	}
	return true
}

func fill(table []entry, step int, e entry) {
	for i := 0; i < len(table); i += step {
		table[i] = e
	}
}
