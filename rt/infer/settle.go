package infer

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// settle chooses the options, which hold for a whole source, under which the most
// columns have a type. It returns the columns without their headers.
func settle(tallies []*tally) (options []Option, columns []Column) {
	chosen := plainSpellings
	for f := range families {
		for i, s := range spellings {
			if s.family == f && count(tallies, i, chosen) > count(tallies, chosen[f], chosen) && decided(tallies, i) {
				chosen[f] = i
			}
		}
		options = append(options, spellings[chosen[f]].options...)
	}
	mark := nullMark(tallies, chosen)
	if mark != 0 {
		options = append(options, Option{"null", nullMarks[bits.TrailingZeros(mark)], true})
	}
	for _, t := range tallies {
		name, spelling := t.typeUnder(chosen)
		column := Column{Type: orNull(name, t.nulls || t.marks != 0)}
		if spelling < 0 || t.marks&^mark != 0 {
			// Among strings NA may be Namibia, which only a column that is not nullable keeps.
			unsure := t.marks&mark&^sureMarks != 0
			column = Column{Type: orNull("string", !unsure && (t.nulls || t.marks&mark != 0 || !t.seen && t.marks == 0))}
			if spelling < 0 {
				column.Note = t.doubt()
			}
		}
		columns = append(columns, column)
	}
	return options, columns
}

// count counts the columns that a spelling reads, apart from those that an earlier family has taken.
func count(tallies []*tally, spelling int, chosen [families]int) (n int) {
	for _, t := range tallies {
		if t.has(spelling) && !slices.ContainsFunc(chosen[:spellings[spelling].family], t.has) {
			n++
		}
	}
	return n
}

// decided reports whether some column reads under a spelling but not under its rival.
func decided(tallies []*tally, spelling int) bool {
	s := spellings[spelling]
	return s.rival == 0 || slices.ContainsFunc(tallies, func(t *tally) bool {
		return t.has(spelling) && !t.has(s.rival) && !t.has(int(s.family))
	})
}

// nullMark returns the bit of the mark that the most columns use, or 0.
func nullMark(tallies []*tally, chosen [families]int) (best uint) {
	most := 0
	for i := range nullMarks {
		mark, n := uint(1)<<i, 0
		for _, t := range tallies {
			if _, spelling := t.typeUnder(chosen); t.marks == mark && spelling >= 0 || t.marks&mark&sureMarks != 0 {
				n++
			}
		}
		if n > most {
			best, most = mark, n
		}
	}
	return best
}

// doubt says which options would give a string column another type.
func (t *tally) doubt() string {
	if !t.seen {
		return "no values were found"
	}
	var ways []string
	for i, s := range spellings {
		if t.has(i) && s.options != nil {
			ways = append(ways, fmt.Sprintf("%s: %q", s.options[0].Name, s.options[0].Value))
		}
	}
	if ways == nil {
		return ""
	}
	return "could be parsed with " + strings.Join(ways, " or ")
}
