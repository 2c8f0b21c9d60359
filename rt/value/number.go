package value

import (
	"math"
	"math/bits"
)

// AddInt returns a + b and whether that fits.
func AddInt(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// SubInt returns a - b and whether that fits.
func SubInt(a, b int64) (int64, bool) {
	difference := a - b
	return difference, (a^b)&(a^difference) >= 0
}

// MulInt returns a * b and whether that fits.
func MulInt(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int64(lo), int64(hi)-a>>63&b-b>>63&a == int64(lo)>>63
}

// NegInt returns -a and whether that fits.
func NegInt(a int64) (int64, bool) { return -a, a != math.MinInt64 }

// DivInt returns a / b, truncated. It fails if b is zero or the result does
// not fit.
func DivInt(a, b int64) (int64, bool) {
	if b == 0 || b == -1 && a == math.MinInt64 {
		return 0, false
	}
	return a / b, true
}

// RemInt returns the remainder of a / b, which has a's sign. It fails if b is
// zero.
func RemInt(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	return a % b, true
}

// AddFloat returns a + b. It fails if finite operands give an infinity.
func AddFloat(a, b float64) (float64, bool) {
	sum := a + b
	return sum, inRange(sum, a, b)
}

// SubFloat returns a - b. It fails as AddFloat does.
func SubFloat(a, b float64) (float64, bool) {
	difference := a - b
	return difference, inRange(difference, a, b)
}

// MulFloat returns a * b. It fails as AddFloat does.
func MulFloat(a, b float64) (float64, bool) {
	// The conversion forbids fusing with an addition in the caller, which would
	// give different results on different processors.
	product := float64(a * b)
	return product, inRange(product, a, b)
}

// DivFloat returns a / b. It fails as AddFloat does, and if b is zero.
func DivFloat(a, b float64) (float64, bool) {
	quotient := float64(a / b) // halving compiles to a product; see MulFloat
	return quotient, b != 0 && inRange(quotient, a, b)
}

// inRange reports whether result is finite or an operand is not. Times zero, a
// finite number gives zero and any other NaN.
func inRange(result, a, b float64) bool { return result*0 == 0 || a*0 != b*0 }

// FloatToInt rounds f to the nearest int, halves to even, and reports whether
// there is one.
func FloatToInt(f float64) (int64, bool) {
	return int64(math.RoundToEven(f)), f >= -0x1p63 && f < 0x1p63
}

// BoolToInt returns 1 for true and 0 for false.
func BoolToInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// FloatEqual is ==, except that NaN equals NaN.
func FloatEqual(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// FloatLess is <, except that NaN is above every number.
func FloatLess(a, b float64) bool { return !(a >= b) && !math.IsNaN(a) }

// FloatKey returns bits that are equal exactly when FloatEqual is true: those
// of f, with one positive NaN for all and 0 for -0.
func FloatKey(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return 0x7ff8 << 48
	default:
		return math.Float64bits(f)
	}
}
