package infer

import (
	"strings"

	"github.com/pipec-dev/pipec/rt/value"
)

// family is the types that one set of a source's options spells.
type family int

const (
	bools family = iota
	numbers
	dates
	timestamps
	families
)

// spelling is one way in which a file may write a family's values.
type spelling struct {
	family  family
	options []Option
	// point and group are the marks of numbers.
	point, group byte
	layout       *value.Layout
	lenient      bool // it takes whatever has one reading, such as 31 Jan 2024
	// rival is the index of a spelling that gives some of the same texts other values, or 0.
	rival int
}

// spellings starts with the plain one of each family, at the family's own index.
var spellings = listSpellings()

func listSpellings() []spelling {
	all := []spelling{
		{family: bools}, {family: numbers, point: '.'}, {family: dates}, {family: timestamps},
		{family: dates, lenient: true}, {family: timestamps, lenient: true},
	}
	rivals := func(a, b spelling) {
		a.rival, b.rival = len(all)+1, len(all)
		all = append(all, a, b)
	}
	rivals(spelling{family: numbers, point: '.', group: ',', options: []Option{{"thousands", ",", true}}},
		spelling{family: numbers, point: ',', group: '.', options: []Option{{"decimal", ",", true}, {"thousands", ".", true}}})
	formatted := func(f family, option, format string) spelling {
		return spelling{family: f, layout: value.MustLayout(format), options: []Option{{option, format, true}}}
	}
	for _, mark := range []string{"/", ".", "-"} {
		dayFirst, monthFirst := "%d"+mark+"%m"+mark+"%Y", "%m"+mark+"%d"+mark+"%Y"
		rivals(formatted(dates, "date_format", dayFirst), formatted(dates, "date_format", monthFirst))
		for _, clock := range []string{" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p"} {
			rivals(formatted(timestamps, "timestamp_format", dayFirst+clock), formatted(timestamps, "timestamp_format", monthFirst+clock))
		}
	}
	return all
}

// number is the shape of a number's text.
type number struct {
	whole, scale int // digits before and after the point
	exponent     bool
}

// shapeOf refuses a leading zero or plus sign: those are codes, and would be lost.
func (s *spelling) shapeOf(text string) (n number, ok bool) {
	text = strings.TrimPrefix(text, "-")
	i := countDigits(text)
	if n.whole = i; i == 0 || text[0] == '0' && i > 1 {
		return n, false
	}
	for grouped := s.group != 0 && i <= 3 && text[0] != '0'; grouped && i < len(text) && text[i] == s.group; i += 4 {
		if n.whole += 3; countDigits(text[i+1:]) != 3 {
			return n, false
		}
	}
	if i < len(text) && text[i] == s.point {
		if n.scale = countDigits(text[i+1:]); n.scale == 0 {
			return n, false
		}
		i += 1 + n.scale
	}
	if i == len(text) {
		return n, true
	}
	if s.group != 0 || text[i]|0x20 != 'e' {
		return n, false
	}
	// Codes such as 12E4 have neither a point nor a sign.
	_, ok = value.ParseFloat(text)
	n.exponent = true
	return n, ok && (n.scale > 0 || strings.ContainsAny(text[i:], "+-"))
}

func countDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' < 10 {
		n++
	}
	return n
}

// mayHaveEitherOrder reports whether a date starts with two short numbers, and so needs a format.
func mayHaveEitherOrder(text string) bool {
	n := countDigits(text)
	return n > 0 && n <= 2 && n < len(text) && countDigits(text[n+1:]) > 0
}

// hasFullYear reports whether text has four digits in a row.
func hasFullYear(text string) bool {
	for i := range len(text) {
		if countDigits(text[i:]) >= 4 {
			return true
		}
	}
	return false
}
