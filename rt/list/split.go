package list

import (
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/rt/value"
)

// Part returns the part of s that starts at an offset, and the offset of the
// next, which is beyond len(s) after the last. An empty separator parts the
// characters. Every string, even an empty one, has at least one part.
func Part(s, separator string, at int) (part string, next int) {
	rest := s[at:]
	if separator == "" {
		if _, size := utf8.DecodeRuneInString(rest); size < len(rest) {
			return rest[:size], at + size
		}
	} else if size := strings.Index(rest, separator); size >= 0 {
		return rest[:size], at + size + len(separator)
	}
	return rest, len(s) + 1
}

// PartAtByte is Part for a separator of one byte.
func PartAtByte(s string, separator byte, at int) (part string, next int) {
	part = s[at:]
	if size := strings.IndexByte(part, separator); size >= 0 {
		part = part[:size]
	}
	return part, at + len(part) + 1
}

// AppendSplit appends the parts of s.
func AppendSplit(b []byte, s, separator string) []byte {
	for at := 0; at <= len(s); {
		var part string
		if len(separator) == 1 {
			part, at = PartAtByte(s, separator[0], at)
		} else {
			part, at = Part(s, separator, at)
		}
		b = AppendText(b, part)
	}
	return b
}

// Contains reports whether an element that is not null reads as v.
func Contains[T comparable](l string, v T, read func(Element) T) bool {
	for l != "" {
		if e, null := Next(&l); !null && read(e) == v {
			return true
		}
	}
	return false
}

// ContainsFloat is Contains with the language's equality, under which NaN is NaN.
func ContainsFloat(l string, v float64) bool {
	return Contains(l, true, func(e Element) bool { return value.FloatEqual(e.Float(), v) })
}

// Padded returns a list of one null in place of a list that is null or empty.
func Padded(l string, null bool) string {
	if null || l == "" {
		return "\x00"
	}
	return l
}
