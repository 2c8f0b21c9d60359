package infer

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/rt/csv"
	"github.com/pipec-dev/pipec/rt/value"
)

// nullMarks are texts that may stand for null. The first two do even among strings.
var nullMarks = []string{`\N`, "NULL", "null", "NA", "N/A", "n/a", "#N/A", "None", "NaN", "nan", "-"}

const sureMarks = 0b11

// tally is what a column's values have shown.
type tally struct {
	seen, nulls bool
	marks       uint   // a bit for each of nullMarks that was seen
	refused     uint64 // a bit for each of spellings that some value does not have
	sizes       [3]size
	pastInt     bool // a whole number is beyond 64 bits
}

// size is the extent of the numbers under one spelling.
type size struct {
	number
	scales uint64 // a bit for each that was seen
}

func (t *tally) size(s *spelling) *size { return &t.sizes[strings.IndexByte("\x00,.", s.group)] }

func (s *size) add(n number, scales uint64) {
	s.number = number{max(s.whole, n.whole), max(s.scale, n.scale), s.exponent || n.exponent}
	s.scales |= scales
}

func (t *tally) merge(other *tally) {
	t.seen, t.nulls, t.pastInt = t.seen || other.seen, t.nulls || other.nulls, t.pastInt || other.pastInt
	t.marks, t.refused = t.marks|other.marks, t.refused|other.refused
	for i, s := range other.sizes {
		t.sizes[i].add(s.number, s.scales)
	}
}

// allow refuses every spelling that does not suit.
func (t *tally) allow(suits func(*spelling) bool) {
	for open := t.open(); open != 0; open &= open - 1 {
		if i := bits.TrailingZeros64(open); !suits(&spellings[i]) {
			t.refused |= 1 << i
		}
	}
}

func (t *tally) open() uint64 { return ^t.refused & (1<<len(spellings) - 1) }

func (t *tally) has(spelling int) bool { return t.seen && t.refused>>spelling&1 == 0 }

// tester tries values for one goroutine.
type tester struct {
	lenient *csv.Batch
	padded  []byte
}

func newTester() *tester {
	lenient, _ := csv.NewParser(csv.Options{}) // no options can be wrong
	return &tester{lenient: lenient}
}

// add takes a value that is not null.
func (x *tester) add(t *tally, text string) {
	const longestMark = 4
	if text == "" || len(text) <= longestMark && text[len(text)-1] > '9' || text == "-" {
		if mark := slices.Index(nullMarks, text); mark >= 0 {
			t.marks |= 1 << mark
			return
		}
	}
	t.seen = true
	t.allow(func(s *spelling) bool { return x.fits(t, s, text) })
}

func (x *tester) fits(t *tally, s *spelling, text string) (ok bool) {
	switch {
	case s.family == bools:
		return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	case s.family == numbers:
		n, ok := s.shapeOf(text)
		t.size(s).add(n, 1<<min(n.scale, 63))
		if ok && n.whole > value.NarrowPrecision {
			_, fits := value.ParseInt(text)
			t.pastInt = t.pastInt || !fits
		}
		return ok
	case s.layout != nil:
		_, err := s.layout.Parse(text, time.UTC)
		return err == nil && hasFullYear(text)
	case s.family == dates:
		_, ok = value.ParseDate(text)
	default:
		if _, ok = value.ParseDate(text); !ok {
			_, ok = value.ParseTimestamp(text)
		}
	}
	if ok || !s.lenient || countDigits(text) == len(text) || mayHaveEitherOrder(text) || strings.Contains(text, `"`) {
		return ok
	}
	x.padded = append(append(x.padded[:0], text...), make([]byte, csv.Padding)...)
	f := csv.FieldOf(string(x.padded)[:len(text)], false)
	if s.family == dates {
		_, ok = x.lenient.Date(f)
	} else {
		_, ok = x.lenient.Timestamp(f)
	}
	return ok
}

// numberType gives a decimal for few or fixed decimal places, as money has, and
// for more digits than a float holds.
func (t *tally) numberType(s *spelling) string {
	const fewPlaces, fixedPlaces, floatDigits = 4, 9, 17
	n := t.size(s)
	fixed := bits.OnesCount64(n.scales) == 1
	switch digits := n.whole + n.scale; {
	case n.exponent:
		return "float"
	case n.scale == 0 && !t.pastInt:
		return "int"
	case n.scale > fewPlaces && (!fixed || n.scale > fixedPlaces && digits <= floatDigits):
		return "float"
	case digits > value.MaxPrecision:
		return "string"
	case digits > value.NarrowPrecision:
		return fmt.Sprintf("decimal(%d, %d)", value.MaxPrecision, n.scale)
	}
	return fmt.Sprintf("decimal(%d, %d)", value.NarrowPrecision, n.scale)
}

// typeUnder gives the type under a spelling for each family, and the spelling that reads it or -1.
func (t *tally) typeUnder(chosen [families]int) (string, int) {
	for f, i := range chosen {
		if t.has(i) && family(f) == numbers {
			return t.numberType(&spellings[i]), i
		} else if t.has(i) {
			return [...]string{bools: "bool", dates: "date", timestamps: "timestamp"}[f], i
		}
	}
	return "string", -1
}

var plainSpellings = [families]int{int(bools), int(numbers), int(dates), int(timestamps)}

// plainType is for values to which a source's options do not apply.
func (t *tally) plainType() string {
	name, _ := t.typeUnder(plainSpellings)
	if t.marks != 0 {
		name = "string"
	}
	return orNull(name, t.nulls)
}

func orNull(name string, nullable bool) string {
	if nullable {
		return name + "?"
	}
	return name
}
