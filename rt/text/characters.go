// Package text holds the language's functions on strings, which are valid
// UTF-8. A result is part of an argument, or is made in a Scratch.
package text

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// highBits has the bit that marks a byte as not ASCII, for eight bytes.
const highBits = 0x8080808080808080

// word returns the first eight bytes of s.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// Len counts characters.
func Len(s string) int64 {
	n := len(s)
	for ; len(s) >= 8; s = s[8:] {
		w := word(s)
		n -= bits.OnesCount64(w &^ (w << 1) & highBits) // bytes that continue a character
	}
	for i := range len(s) {
		if !utf8.RuneStart(s[i]) {
			n--
		}
	}
	return int64(n)
}

// Size counts bytes.
func Size(s string) int64 { return int64(len(s)) }

// offset returns the size of the first n characters of s, or of all if it has fewer.
func offset(s string, n int64) int {
	if n >= int64(len(s)) {
		return len(s)
	}
	i := 0
	for ; n >= 8 && i+8 <= len(s) && word(s[i:])&highBits == 0; n -= 8 {
		i += 8
	}
	for ; n > 0 && i < len(s); n-- {
		for i++; i < len(s) && !utf8.RuneStart(s[i]); {
			i++
		}
	}
	return i
}

// index turns a start as Substr takes it into a count of the characters before it,
// which is negative if it lies before s.
func index(s string, start int64) int64 {
	if start < 0 {
		return Len(s) + start
	}
	return start - 1
}

// From returns s from the character at start, as Substr counts.
func From(s string, start int64) string { return s[offset(s, index(s, start)):] }

// Substr returns n characters from start, which counts from 1, or from the end
// if it is negative. A negative n takes the characters before start.
func Substr(s string, start, n int64) string {
	// No string is this long, and sums of such numbers do not overflow.
	const far = 1 << 61
	first := max(min(index(s, start), far), -far)
	last := first + max(min(n, far), -far)
	if n < 0 {
		first, last = last, first
	}
	first = max(first, 0)
	s = s[offset(s, first):]
	return s[:offset(s, last-first)]
}

// Position returns the number of the character at which part first occurs, or 0.
func Position(s, part string) int64 {
	i := strings.Index(s, part)
	if i < 0 {
		return 0
	}
	return Len(s[:i]) + 1
}
