// Package value is the scalar arithmetic, parsing and printing that generated
// code runs per row. Nothing here allocates unless it reports an error or
// grows a buffer.
//
// A date is a count of days and a timestamp a count of microseconds, both from
// 1970 in UTC. A decimal is its unscaled integer: an int64 up to 18 digits, an
// Int128 beyond.
package value

import "math/bits"

// Int128 is a signed integer in two's complement. It is comparable with ==.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Wide extends v to 128 bits.
func Wide(v int64) Int128 { return Int128{v >> 63, uint64(v)} }

// Words spells a constant where a composite literal would need parentheses.
func Words(hi int64, lo uint64) Int128 { return Int128{hi, lo} }

// Int64 returns a's low 64 bits, and whether they are all of it.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// IsInt64 reports whether a fits an int64.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Narrow returns a, which the caller knows to fit an int64.
func (a Int128) Narrow() int64 { return int64(a.Lo) }

// Add returns a + b, wrapping around. The sum of two decimals that wraps does
// not fit 38 digits, so Fits on the result is a complete check.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{int64(hi), lo}
}

// Sub returns a - b, wrapping around as Add does.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, _ := bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return Int128{int64(hi), lo}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Mul returns a * b, wrapping around.
func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{int64(hi) + a.Hi*int64(b.Lo) + int64(a.Lo)*b.Hi, lo}
}

// Mul64 returns a * b, which always fits 38 digits.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{int64(hi) - a>>63&b - b>>63&a, lo}
}

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Int128) Cmp(b Int128) int {
	switch {
	case a == b:
		return 0
	case a.Less(b):
		return -1
	default:
		return 1
	}
}

// negateIf returns -a or a.
func (a Int128) negateIf(negative bool) Int128 {
	if negative {
		return a.Neg()
	}
	return a
}

// magnitude returns the absolute value.
func (a Int128) magnitude() uint256 {
	a = a.negateIf(a.Hi < 0)
	return uint256{a.Lo, uint64(a.Hi)}
}
