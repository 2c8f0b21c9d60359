package csv

import (
	"math"

	"github.com/pipec-dev/pipec/rt/value"
)

// wordDigits is how many digits a uint64 always holds.
const wordDigits = 19

// digitsEnd finds the end of the run of digits at from, which may be empty.
func (f Field) digitsEnd(from int) int {
	for n := 8; n == 8 && from < f.size; from += n {
		n = countDigits(f.word(from))
	}
	return min(from, f.size)
}

// number finds the end of the digits that a number starts with, which is its point if it has one, and the
// end of those after that point.
func (b *Batch) number(f Field, minus int) (point, end int, ok bool) {
	point = f.digitsEnd(minus)
	if point == f.size || f.byteAt(point) != b.pointByte {
		return point, point, point > minus
	}
	end = f.digitsEnd(point + 1)
	return point, end, point > minus && end > point+1
}

// exponent parses the rest of a field as nothing, or as e and a few digits with or without a sign.
func (f Field) exponent(from int) (int, bool) {
	if from == f.size {
		return 0, true
	}
	rest := f.cut(from+1, f.size)
	minus := rest.minus()
	first := minus
	if *rest.start == '+' {
		first = 1
	}
	if f.byteAt(from)|0x20 != 'e' || !fitsWord(rest.size-first) {
		return 0, false
	}
	v, ok := rest.digits(first, rest.size)
	return int(signed(v, minus)), ok
}

func (b *Batch) longFloat(f Field) (float64, bool) {
	if f.quotesValue() {
		return b.Float(f.unquoted())
	}
	f = f.unquoted()
	if v, ok := b.exactFloat(f); ok {
		return v, true
	}
	v, err := b.parseFloat(f.raw())
	return v, err == nil
}

// exactFloat parses a float whose digits fit a word.
func (b *Batch) exactFloat(f Field) (float64, bool) {
	minus := f.minus()
	point, end, ok := b.number(f, minus)
	exponent, isExponent := f.exponent(end)
	if !ok || !isExponent || point-minus > wordDigits {
		return 0, false
	}
	v, _ := f.digits(minus, point)
	if scale := end - point - 1; scale > 0 {
		first, count := point+1, point-minus+scale
		if v == 0 {
			for count = scale; count > wordDigits && f.byteAt(first) == '0'; count-- {
				first++
			}
		}
		if count > wordDigits {
			return 0, false
		}
		fraction, _ := f.digits(first, end)
		v, exponent = v*power(scale)+fraction, exponent-scale
	}
	size, ok := value.Scaled(v, exponent)
	return math.Float64frombits(math.Float64bits(size) | uint64(minus)<<63), ok
}

// Wide parses a field as a decimal of any precision, and returns it unscaled.
func (b *Batch) Wide(f Field, precision, scale int) (value.Int128, bool) {
	f = f.unquoted()
	minus := f.minus()
	point, end, ok := b.number(f, minus)
	if given := end - point - 1; ok && end == f.size && given <= scale && point-minus+scale <= 2*wordDigits {
		v := f.wideDigits(minus, point).Mul(value.Pow10(scale))
		if given > 0 {
			v = v.Add(f.wideDigits(point+1, end).Mul(value.Pow10(scale - given)))
		}
		if v.Less(value.Pow10(precision)) {
			sign := value.Wide(-int64(minus))
			return value.Words(v.Hi^sign.Hi, v.Lo^sign.Lo).Sub(sign), true
		}
	}
	v, err := b.parseDecimal(f.raw(), precision, scale)
	return v, err == nil
}

// wideDigits parses what is known to be a run of 1 to 38 digits.
func (f Field) wideDigits(from, to int) value.Int128 {
	low, _ := f.digits(max(from, to-wordDigits), to)
	if to-from <= wordDigits {
		return value.Words(0, low)
	}
	high, _ := f.digits(from, to-wordDigits)
	return value.Words(0, high).Mul(value.Pow10(wordDigits)).Add(value.Words(0, low))
}
