package value

import "math"

const (
	// No count of floats below hugeFloat adds up to an infinity, nor any count of
	// the others once they are divided by hugeScale, which is exact.
	hugeFloat = 0x1p900
	hugeScale = 0x1p100
)

// FloatSum adds up floats. Like Sum128 it cannot overflow on the way, so the
// order of adding does not decide whether it does. It is two words, without
// pointers; the zero value is zero.
type FloatSum struct {
	plain float64
	huge  float64 // in units of hugeScale; infinities and NaNs go here too
}

// Add adds v.
func (s *FloatSum) Add(v float64) {
	if math.Abs(v) < hugeFloat {
		s.plain += v
	} else {
		s.huge += v / hugeScale
	}
}

// Merge adds another sum.
func (s *FloatSum) Merge(other FloatSum) {
	s.plain += other.plain
	s.huge += other.huge
}

// Float64 returns the sum. It fails if finite values give an infinity.
func (s *FloatSum) Float64() (float64, bool) {
	sum := float64(s.huge*hugeScale) + s.plain
	return sum, inRange(sum, s.huge, 0)
}

// Mean returns the average of count values.
func (s *FloatSum) Mean(count int64) float64 {
	return float64(s.huge/float64(count)*hugeScale) + s.plain/float64(count)
}
