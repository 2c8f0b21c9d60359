package row

import "math"

// A rank is a word that never falls as a value rises. Different values may share one.

// IntRank ranks an int, a narrow decimal, a date or a timestamp.
func IntRank(v int64) uint64 { return uint64(v) ^ signBit }

// IntOfRank is the reverse of IntRank.
func IntOfRank(rank uint64) int64 { return int64(rank ^ signBit) }

const signBit = 1 << 63

// WideRank ranks a wide decimal as IntRank would, where that can hold it.
func WideRank(high int64, low uint64) uint64 {
	switch {
	case high == int64(low)>>63:
		return IntRank(int64(low))
	case high < 0:
		return 0
	default:
		return math.MaxUint64
	}
}

// FloatRank ranks a float's canonical bits, in which NaN is positive.
func FloatRank(canonical uint64) uint64 { return canonical ^ (uint64(int64(canonical)>>63) | signBit) }

// FloatOfRank returns the float that has a rank.
func FloatOfRank(rank uint64) float64 {
	return math.Float64frombits(rank ^ (uint64(int64(^rank)>>63) | signBit))
}

// TextRank ranks a string.
func TextRank(s string) uint64 { return Prefix(s, 0) }

// RankOr returns rank or, if the value is null, the highest or the lowest.
func RankOr(rank uint64, null, highest bool) uint64 {
	if null {
		return -Bit(highest, 0)
	}
	return rank
}
