package scan

import (
	"encoding/binary"
	"math/bits"
)

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// differs sets the high bit of each byte of word that is not c.
func differs(word uint64, c byte) uint64 {
	x := word ^ ones*uint64(c)
	return (x&^highs + ^uint64(highs)) | x
}

// gather packs a bit for each byte of word whose high bit is clear.
func gather(word uint64) uint64 { return (highs &^ word) * 0x0002040810204081 >> 56 }

func scanWords(text []byte, from int, separator byte, offsets []uint32) (t totals) {
	var inside, lastBare, lastQuotes uint64
	for at := from; at < len(text); at += Block {
		block := (*[Block]byte)(text[at:])
		var quotes, breaks, delimiters uint64
		for i := Block - 8; i >= 0; i -= 8 {
			word := binary.LittleEndian.Uint64(block[i:])
			t.nonASCII |= word & highs
			quotes = quotes<<8 | gather(differs(word, '"'))
			breaks = breaks<<8 | gather(differs(word, '\n')&differs(word, '\r'))
			delimiters = delimiters<<8 | gather(differs(word, separator))
		}
		delimiters |= breaks

		quoted := prefixXor(quotes) ^ inside
		inside = uint64(int64(quoted) >> 63)
		bare := ^(delimiters | quotes | quoted)
		t.irregular |= (bare<<1|lastBare>>63)&quotes | (quotes<<1|lastQuotes>>63)&bare
		lastBare, lastQuotes = bare, quotes
		t.quotedBreak |= breaks & quoted
		t.breaks += uint64(bits.OnesCount64(breaks &^ quoted))

		for rest := delimiters &^ quoted; rest != 0; rest &= rest - 1 {
			offsets[t.count] = uint32(at + bits.TrailingZeros64(rest))
			t.count++
		}
	}
	return t
}

// prefixXor sets each bit that has an odd number of set bits at or below it.
func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// Special reports whether s holds a quote, a CR, an LF or the separator.
func Special(s string, separator byte) bool {
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64([]byte(s[:8]))
		if highs&^(differs(word, '"')&differs(word, '\n')&differs(word, '\r')&differs(word, separator)) != 0 {
			return true
		}
	}
	for i := range len(s) {
		if c := s[i]; c == separator || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}
