package parquet

import "github.com/pipec-dev/pipec/rt/value"

// restBatches go by a sieve that dropped too few rows to pay, before it tries again.
const restBatches = 31

// Sieve drops rows of a batch before a kernel's loop, so that the other columns
// are decoded only for the rest, and the loop's branches are easy to predict.
//
// A sieve only saves work. It drops no row but one that the loop would drop
// without an error, and the loop tests the others again.
type Sieve struct {
	passed  flags // by place in the batch's Rows
	batch   *Batch
	resting int

	// verdicts holds 1 for each entry that passes, in the column's dictionary of this number.
	verdicts   []uint8
	dictionary int
}

func (b *Batch) sieve(number int) *Sieve {
	for len(b.sieves) <= number {
		b.sieves = append(b.sieves, &Sieve{batch: b})
	}
	return b.sieves[number]
}

// Guard says that the loop reads these columns before the tests of later
// sieves, which therefore do nothing if one holds an error.
func (b *Batch) Guard(columns ...int) {
	for _, column := range columns {
		b.haltAtErrors(column, b.load(column).marks)
	}
}

func (b *Batch) haltAtErrors(column int, m *marks) {
	b.halted = b.halted || b.holdsErrors(column, m)
}

// Sieve returns the sieve of this number, which reads the given columns, or nil
// if it is to leave the batch alone. It must be offered each of Rows, and ended.
func (b *Batch) Sieve(number int, columns ...int) *Sieve {
	b.Guard(columns...)
	if s := b.sieve(number); s.awake() {
		return s
	}
	return nil
}

func (s *Sieve) awake() bool {
	if s.resting > 0 {
		s.resting--
		return false
	}
	return !s.batch.halted && len(s.batch.wanted) > 0
}

// Offer gives the outcome, 1 or 0, for the row at a place in Rows.
func (s *Sieve) Offer(place int, passes int64) { s.passed[Row(place).Index()] = uint8(passes) }

// End leaves the batch the rows that passed.
func (s *Sieve) End() {
	b := s.batch
	offered := len(b.wanted)
	if s.passed.count(offered) > offered-offered/8 {
		s.resting = restBatches
		return
	}
	b.wanted = s.passed.choose(&b.kept, b.wanted)
}

// SiftEntries is a sieve that tests each entry of a column's dictionary once. It
// keeps every row of a page that does not use one, and nulls if keepNulls is set.
func SiftEntries[T any](b *Batch, number, column int, keepNulls bool, passes func(T) bool) {
	c, _ := b.columns[column].(*flatColumn[T])
	// Testing entries pays only if they repeat.
	if _, ok := b.coded(column); !ok || int64(2*len(c.dictionary)) > c.meta.NumValues {
		b.Guard(column)
		return
	}
	b.haltAtErrors(column, &c.out.marks)
	s := b.sieve(number)
	if !s.awake() {
		return
	}
	if s.dictionary != c.dictionaries {
		s.dictionary, s.verdicts = c.dictionaries, s.verdicts[:0]
		for _, entry := range c.dictionary {
			s.verdicts = append(s.verdicts, uint8(value.BoolToInt(passes(entry))))
		}
	}
	if c.out.nulls {
		s.siftWithNulls(c.filled, &c.codes, keepNulls)
	} else {
		s.sift(&c.codes)
	}
	s.End()
}

// verdict passes a code that is out of range, so that decoding it fails.
func verdict(verdicts []uint8, code int32) int64 {
	if at := uint(uint32(code)); at < uint(len(verdicts)) {
		return int64(verdicts[at])
	}
	return 1
}

func (s *Sieve) sift(codes *[BatchRows]int32) {
	verdicts := s.verdicts
	for place, row := range s.batch.wanted {
		s.Offer(place, verdict(verdicts, codes[row.Index()]))
	}
}

func (s *Sieve) siftWithNulls(filled []Row, codes *[BatchRows]int32, keepNulls bool) {
	var passes flags
	if keepNulls {
		passes = allFlags
	}
	for i, row := range filled {
		passes[row.Index()] = uint8(verdict(s.verdicts, codes[Row(i).Index()]))
	}
	for place, row := range s.batch.wanted {
		s.Offer(place, int64(passes[row.Index()]))
	}
}
