package value

import (
	"math"
	"strconv"
	"strings"
)

// numeral is a number in base ten, split up but not yet evaluated.
type numeral struct {
	negative        bool
	whole, fraction string // digits before and after the point
	exponent        int
	scientific      bool
}

func parseNumeral(s string) (n numeral, ok bool) {
	c := cursor{rest: trim(s)}
	n.negative = c.negative()
	n.whole = c.digits()
	if c.accept('.') {
		n.fraction = c.digits()
	}
	if c.accept('e') || c.accept('E') {
		n.scientific = true
		negative := c.negative()
		digits := c.digits()
		c.require(digits != "")
		for i := range len(digits) {
			// The cap is beyond the length of any text, so it changes no result.
			n.exponent = min(n.exponent*10+int(digits[i]-'0'), 1<<50)
		}
		if negative {
			n.exponent = -n.exponent
		}
	}
	return n, c.done() && len(n.whole)+len(n.fraction) > 0
}

// digit returns the ith digit, not counting the point.
func (n *numeral) digit(i int) byte {
	if i < len(n.whole) {
		return n.whole[i] - '0'
	}
	return n.fraction[i-len(n.whole)] - '0'
}

// decimal evaluates the numeral. Digits beyond the scale are rounded half away
// from zero if round is set, and must otherwise be zeros.
func (n *numeral) decimal(precision, scale int, round bool) (Int128, bool) {
	count := len(n.whole) + len(n.fraction)
	first := 0
	for first < count && n.digit(first) == 0 {
		first++
	}
	if first == count {
		return Int128{}, true
	}
	end := len(n.whole) + n.exponent + scale // the first digit beyond the scale
	if end-first > precision {
		return Int128{}, false
	}
	var v Int128
	for i, last := first, min(end, count); i < last; {
		size := min(last-i, 18)
		var chunk int64
		for range size {
			chunk = chunk*10 + int64(n.digit(i))
			i++
		}
		v = v.Mul(pow10Wide[size]).Add(Wide(chunk))
	}
	switch {
	case end >= count:
		v = v.Mul(pow10Wide[end-count])
	case !round:
		for i := max(end, first); i < count; i++ {
			if n.digit(i) != 0 {
				return Int128{}, false
			}
		}
	case end >= 0 && n.digit(end) >= 5:
		v = v.Add(Wide(1))
	}
	return v.negateIf(n.negative), v.Fits(precision)
}

// float evaluates the numeral, if its digits fit a word.
func (n *numeral) float() (float64, bool) {
	if len(n.whole)+len(n.fraction) >= len(pow10) {
		return 0, false
	}
	var v uint64
	for _, digits := range [...]string{n.whole, n.fraction} {
		for i := range len(digits) {
			v = v*10 + uint64(digits[i]-'0')
		}
	}
	f, ok := Scaled(v, n.exponent-len(n.fraction))
	if n.negative {
		return -f, ok
	}
	return f, ok
}

// ParseInt reads an int in base ten. It allows surrounding spaces, a sign,
// leading zeros, and a point followed only by zeros.
func ParseInt(s string) (int64, bool) {
	if c := (cursor{rest: s}); len(s) <= 18 {
		negative := c.negative()
		if v := int64(c.number(1, 18)); c.done() {
			if negative {
				return -v, true
			}
			return v, true
		}
	}
	// An exponent is refused: in a column of ints it marks lost digits.
	n, ok := parseNumeral(s)
	if !ok || n.scientific {
		return 0, false
	}
	v, ok := n.decimal(MaxPrecision, 0, false)
	return v.Narrow(), ok && v.IsInt64()
}

// ParseDecimal reads a decimal, which may have surrounding spaces, a sign and
// an exponent. Digits beyond the scale must be zeros.
func ParseDecimal(s string, precision, scale int) (Int128, bool) {
	return parseDecimal(s, precision, scale, false)
}

// ParseRounded is ParseDecimal, but rounds half away from zero to the scale.
func ParseRounded(s string, precision, scale int) (Int128, bool) {
	return parseDecimal(s, precision, scale, true)
}

func parseDecimal(s string, precision, scale int, round bool) (Int128, bool) {
	n, ok := parseNumeral(s)
	if !ok {
		return Int128{}, false
	}
	return n.decimal(precision, scale, round)
}

// ParseFloat reads the float nearest to a number in base ten, or NaN, Inf or
// Infinity in any case. A number too large for a float is not ok.
func ParseFloat(s string) (float64, bool) {
	s = trim(s)
	// strconv takes more spellings than these, and allocates to refuse one.
	if n, ok := parseNumeral(s); ok {
		if f, ok := n.float(); ok {
			return f, true
		}
		f, err := strconv.ParseFloat(s, 64)
		return f, err == nil
	}
	c := cursor{rest: s}
	sign := 1
	if c.negative() {
		sign = -1
	}
	switch {
	case equalFold(c.rest, "nan"):
		return math.NaN(), true
	case equalFold(c.rest, "inf"), equalFold(c.rest, "infinity"):
		return math.Inf(sign), true
	default:
		return 0, false
	}
}

// ParseBool reads true, t, yes, y or 1, or false, f, no, n or 0, in any case.
func ParseBool(s string) (v, ok bool) {
	s = trim(s)
	if len(s) == 1 {
		v = strings.IndexByte("1tTyY", s[0]) >= 0
		return v, v || strings.IndexByte("0fFnN", s[0]) >= 0
	}
	v = equalFold(s, "true") || equalFold(s, "yes")
	return v, v || equalFold(s, "false") || equalFold(s, "no")
}
