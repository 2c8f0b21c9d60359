package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/rt/value"
)

// Lower maps each character to its lower case.
func Lower(scratch *value.Scratch, s string) string { return recase(scratch, s, 'A', unicode.ToLower) }

// Upper maps each character to its upper case.
func Upper(scratch *value.Scratch, s string) string { return recase(scratch, s, 'a', toUpper) }

// toUpper also maps ß, whose capital Unicode's one-to-one table leaves out.
func toUpper(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

// recase flips the case of the ASCII letters of a's case, and maps what is not ASCII.
func recase(scratch *value.Scratch, s string, a byte, mapping func(rune) rune) string {
	buf := append(scratch.Buffer(), s...)
	copied := buf[len(buf)-len(s):]
	for i, b := range copied {
		if b >= utf8.RuneSelf {
			buf = buf[:len(buf)-len(s)+i]
			for _, r := range s[i:] {
				buf = utf8.AppendRune(buf, mapping(r))
			}
			break
		}
		var flip byte
		if b-a < 26 {
			flip = 'a' - 'A'
		}
		copied[i] = b ^ flip
	}
	return scratch.Take(buf)
}

// Trim removes spaces of every width from both ends. Tabs and line ends stay.
func Trim(s string) string { return TrimRight(TrimLeft(s)) }

// TrimLeft is Trim at the start only.
func TrimLeft(s string) string {
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	if s == "" || s[0] < utf8.RuneSelf {
		return s
	}
	return strings.TrimLeftFunc(s, isSpace)
}

// TrimRight is Trim at the end only.
func TrimRight(s string) string {
	for s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	if s == "" || s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return strings.TrimRightFunc(s, isSpace)
}

func isSpace(r rune) bool { return unicode.Is(unicode.Zs, r) }

// Replace replaces every occurrence of old, from the left. An empty old occurs nowhere.
func Replace(scratch *value.Scratch, s, old, replacement string) string {
	before, after, found := strings.Cut(s, old)
	if !found || old == "" {
		return s
	}
	buf := scratch.Buffer()
	for found {
		buf = append(append(buf, before...), replacement...)
		before, after, found = strings.Cut(after, old)
	}
	return scratch.Take(append(buf, before...))
}
