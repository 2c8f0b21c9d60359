package csv

import (
	"errors"
	"strings"
)

// guessRows is how far into a file a value may still settle a guess. It bounds
// what a file without such a value pays.
const guessRows = 100

// noPoint matches no byte of UTF-8, which keeps marks from the fast parsers.
const noPoint = 0xff

// guesses is how one file spells what the options leave open. The first value
// that shows a spelling settles it for the whole file, and no other is then read.
// Rows before that value read alike under every guess, so the outcome does not
// depend on where pieces are cut.
type guesses struct {
	mark  markGuess
	order orderGuess
}

type markGuess uint8

const (
	anyMark markGuess = iota
	pointMark
	commaMark
)

// orderGuess is for dates that are all digits and end in their year.
type orderGuess uint8

const (
	anyOrder orderGuess = iota
	noOrder
	dayFirst
	monthFirst
)

var (
	errCommaAmongPoints = errors.New(`the file does not start with decimal commas; add decimal: "," or decimal: "."`)
	errPointAmongCommas = errors.New(`earlier numbers have a decimal comma; add decimal: "," (with thousands: "." if points group digits) or decimal: "."`)
)

// GuessesMark reports whether the decimal mark is left to each file.
func (o Options) GuessesMark() bool {
	return o.DecimalMark == "" && o.ThousandsMark != "," && o.ThousandsMark != "."
}

// DecimalCommas reports whether the file has been found to have decimal commas,
// so that the result of Field.ShortDecimal does not count.
func (b *Batch) DecimalCommas() bool { return b.mark == commaMark }

func (v *values) adopt(g guesses) {
	if v.guesses, v.pointByte = g, v.point()[0]; g.mark == commaMark {
		v.pointByte = noPoint
	}
}

// survey makes a file's guesses from its first rows.
type survey struct {
	guesses
	rowsLeft int
}

func (s *fileScan) newSurvey() survey {
	if s.options.Lines {
		return survey{}
	}
	if s.split != nil && s.split.Start > 0 {
		return survey{guesses: s.surveyed.guesses}
	}
	return survey{rowsLeft: guessRows}
}

// look takes a file's batches in order, and gives each the guesses.
func (s *survey) look(b *Batch) {
	b.adopt(guesses{})
	for row, open := 0, true; row < min(b.rows, s.rowsLeft) && open; row++ {
		open = s.lookAtRow(b, row)
	}
	if s.rowsLeft -= b.rows; s.rowsLeft <= 0 {
		s.guesses = guesses{max(s.mark, pointMark), max(s.order, noOrder)}
	}
	b.adopt(s.guesses)
}

// lookAtRow reports whether a later row could add anything.
func (s *survey) lookAtRow(b *Batch, row int) (open bool) {
	for i, column := range b.file.columns {
		if b.Column(i).index >= b.file.rowEntries() {
			continue // a folder gives it
		}
		text := b.Field(row, b.Column(i)).unquoted().Text()
		switch kind := column.kind(); {
		case s.mark == anyMark && b.GuessesMark() && (kind == "float" || kind == "decimal"):
			open = true
			if text != b.Options.Null {
				s.mark = b.markShown(text)
			}
		case s.order == anyOrder && (kind == "date" && b.dateLayout == nil || kind == "timestamp" && b.timestampLayout == nil):
			open = true
			if text != b.Options.Null && b.check(column, text) == nil {
				s.order = orderShown(text)
			}
		}
	}
	return open
}

func (v *values) markShown(text string) markGuess {
	if !strings.ContainsAny(text, ".,") {
		return anyMark
	}
	if _, err := v.parseFloat(text); err != nil {
		return anyMark
	}
	if strings.Count(text, ",") == 1 && !strings.Contains(text, ".") {
		return commaMark
	}
	return pointMark
}

// orderShown takes a date that has only one reading.
func orderShown(text string) orderGuess {
	day, _ := cutClock(strings.TrimSpace(text))
	parts := dateParts(day)
	if len(parts) != 3 || !isDigits(parts[0], 1, 2) || !isDigits(parts[1], 1, 2) {
		return noOrder
	}
	return orderOf(twoDigits(parts[0]), twoDigits(parts[1]))
}

// orderOf is anyOrder where both numbers could be the month.
func orderOf(first, second string) orderGuess {
	switch {
	case first > "12":
		return dayFirst
	case second > "12":
		return monthFirst
	}
	return anyOrder
}

// checkMark refuses a number whose marks are not those of its file.
func (v *values) checkMark(text string) error {
	if v.mark == anyMark || !v.GuessesMark() {
		return nil
	}
	commas, points := strings.Count(text, ","), strings.Contains(text, ".")
	switch {
	case v.mark == commaMark && (points || commas > 1):
		return errPointAmongCommas
	case v.mark == pointMark && commas == 1 && !points:
		return errCommaAmongPoints
	}
	return nil
}

// doubtsPoints reports whether a refused number reads only with a decimal
// comma. A 1.234 that was taken elsewhere in the file may then mean 1234.
func (v *values) doubtsPoints(column Column, text string) bool {
	err := v.check(column, text)
	if v.mark == commaMark || !errors.Is(err, errCommaAmongPoints) && !errors.Is(err, errPointsGroup) {
		return false
	}
	withCommas := newValues(&settings{Options: Options{DecimalMark: ","}})
	_, err = withCommas.parseFloat(text)
	return err == nil
}
