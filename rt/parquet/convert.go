package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/pipec-dev/pipec/rt/list"
	"github.com/pipec-dev/pipec/rt/value"
)

// fault is a value that does not fit its declared type.
type fault struct {
	at    int
	shown string
}

// A converter turns raw values into len(dst) values of the declared type, and
// adds those that do not fit to faults. The raw values must have been aimed at dst. The functions that make one return nil
// if the file's type cannot be read as the declared one.
type converter[T any] func(dst []T, from *raw, faults []fault) []fault

// each makes a converter from the conversion of one value.
func each[T any](l *leaf, convert func(from *raw, i int) (T, bool)) converter[T] {
	return func(dst []T, from *raw, faults []fault) []fault {
		for i := range dst {
			v, ok := convert(from, i)
			if !ok {
				faults = append(faults, fault{i, l.show(from, i)})
			}
			dst[i] = v
		}
		return faults
	}
}

// within is the fast converter of integers that keep their value.
func within(l *leaf, low, high int64) converter[int64] {
	always := low == math.MinInt64 || l.width == 4 && low <= math.MinInt32
	return func(dst []int64, from *raw, faults []fault) []fault {
		if always || allWithin(dst, low, high) {
			return faults
		}
		for i, v := range dst {
			if v < low || v > high {
				faults = append(faults, fault{i, l.show(from, i)})
			}
		}
		return faults
	}
}

func allWithin(values []int64, low, high int64) bool {
	span := uint64(high - low)
	for ; len(values) >= 4; values = values[4:] {
		if uint64(values[0]-low) > span || uint64(values[1]-low) > span || uint64(values[2]-low) > span || uint64(values[3]-low) > span {
			return false
		}
	}
	return !slices.ContainsFunc(values, func(v int64) bool { return uint64(v-low) > span })
}

func (l *leaf) show(from *raw, i int) string {
	if l.exact() {
		if v, ok := l.unscaled(from, i); ok {
			return string(value.AppendWide(nil, v, l.scale))
		}
	}
	if l.storedAsBytes() {
		return value.Quote(from.texts[i])
	}
	return strconv.FormatInt(from.ints[i], 10)
}

// exact reports whether the column holds integers or decimals.
func (l *leaf) exact() bool {
	return l.meaning == asSigned || l.meaning == asUnsigned || l.meaning == asDecimal
}

// unscaled returns an exact number, if it has at most 38 digits.
func (l *leaf) unscaled(from *raw, i int) (value.Int128, bool) {
	switch {
	case l.storedAsBytes():
		v, ok := bigEndian(from.texts[i])
		return v, ok && v.Fits(maxPrecision)
	case l.meaning != asUnsigned:
		return value.Wide(from.ints[i]), true
	case l.width == 4:
		return value.Wide(int64(uint32(from.ints[i]))), true
	}
	return value.Words(0, uint64(from.ints[i])), true
}

// bigEndian reads two's complement of any length.
func bigEndian(text string) (value.Int128, bool) {
	if len(text) == 16 {
		return value.Words(int64(binary.BigEndian.Uint64(bytesOf(text))), binary.BigEndian.Uint64(bytesOf(text[8:]))), true
	}
	if text == "" {
		return value.Int128{}, true
	}
	v := value.Wide(int64(int8(text[0])))
	for _, b := range bytesOf(text[1:]) {
		if v.Hi<<8>>8 != v.Hi {
			return v, false
		}
		v = value.Words(v.Hi<<8|int64(v.Lo>>56), v.Lo<<8|uint64(b))
	}
	return v, true
}

// rescaled returns an exact number at a scale, unless that loses digits.
func (l *leaf) rescaled(from *raw, i, precision, scale int) (value.Int128, bool) {
	v, ok := l.unscaled(from, i)
	if !ok || scale == l.scale {
		return v, ok && v.Fits(precision)
	}
	scaled, ok := value.Rescale(v, scale-l.scale, precision)
	if ok && scale < l.scale {
		back, _ := value.Rescale(scaled, l.scale-scale, maxPrecision)
		ok = back == v
	}
	return scaled, ok
}

func toWides(l *leaf, t Type) converter[value.Int128] {
	if !l.exact() {
		return nil
	}
	return each(l, func(from *raw, i int) (value.Int128, bool) { return l.rescaled(from, i, t.Precision, t.Scale) })
}

func toInts(l *leaf, t Type) converter[int64] {
	unchanged := l.exact() && !l.storedAsBytes() && l.meaning != asUnsigned && l.scale == t.Scale
	switch {
	case t.Kind == list.Date || t.Kind == list.Timestamp:
		return toMoments(l, t)
	case !l.exact():
		return nil
	case t.Kind == list.Int && unchanged:
		return within(l, math.MinInt64, math.MaxInt64)
	case t.Kind == list.Int:
		t.Precision = maxPrecision
	case unchanged:
		largest := int64(math.Pow10(t.Precision)) - 1
		return within(l, -largest, largest)
	}
	return each(l, func(from *raw, i int) (int64, bool) {
		v, ok := l.rescaled(from, i, t.Precision, t.Scale)
		return v.Narrow(), ok && v.IsInt64()
	})
}

const (
	microsPerDay = 24 * 60 * 60 * microsPerSecond
	// maxDays keeps a date within the timestamps. The extremes beyond it stand for infinity.
	maxDays   = math.MaxInt64/int64(microsPerDay) - 1
	maxMicros = maxDays * microsPerDay
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
)

func toMoments(l *leaf, t Type) converter[int64] {
	times := func(factor int64) converter[int64] {
		return each(l, func(from *raw, i int) (int64, bool) {
			v := from.ints[i]
			return v * factor, v >= -maxMicros/factor && v <= maxMicros/factor
		})
	}
	switch {
	case l.meaning == asDate && t.Kind == list.Date:
		return within(l, -maxDays, maxDays)
	case l.meaning == asDate:
		return times(microsPerDay)
	case l.meaning != asTimestamp || t.Kind == list.Date:
		return nil
	case l.physical == format.Int96:
		return each(l, func(from *raw, i int) (int64, bool) {
			stored := bytesOf(from.texts[i])
			nanos, day := int64(binary.LittleEndian.Uint64(stored)), int64(int32(binary.LittleEndian.Uint32(stored[8:])))
			// This wraps around where Spark's writer does, and so undoes it.
			micros := (day-julianEpoch)*microsPerDay + nanos/1000
			return micros, micros >= -maxMicros && micros <= maxMicros
		})
	case l.perSecond == millisPerSecond:
		return times(1000)
	case l.perSecond == microsPerSecond:
		return within(l, -maxMicros, maxMicros)
	}
	return each(l, func(from *raw, i int) (int64, bool) {
		nanos := from.ints[i]
		return nanos/1000 + nanos%1000>>63, nanos > -math.MaxInt64 && nanos < math.MaxInt64
	})
}

func toFloats(l *leaf, _ Type) converter[float64] {
	switch {
	case l.exact():
		return each(l, func(from *raw, i int) (float64, bool) {
			v, ok := l.unscaled(from, i)
			return v.Float(l.scale), ok
		})
	case l.meaning != asFloat:
		return nil
	case l.width == 2:
		return each(l, func(from *raw, i int) (float64, bool) {
			return halfFloat(binary.LittleEndian.Uint16(bytesOf(from.texts[i]))), true
		})
	case l.width == 4:
		return each(l, func(from *raw, i int) (float64, bool) {
			return float64(math.Float32frombits(uint32(from.ints[i]))), true
		})
	}
	return func(_ []float64, _ *raw, faults []fault) []fault { return faults }
}

func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func toBools(l *leaf, _ Type) converter[bool] {
	if l.meaning != asBool {
		return nil
	}
	return each(l, func(from *raw, i int) (bool, bool) { return from.ints[i] != 0, true })
}

func toTexts(l *leaf, t Type) converter[string] {
	switch {
	case l.meaning == asTime && t.Kind == list.String:
		return each(l, func(from *raw, i int) (string, bool) {
			v := from.ints[i]
			clock := time.Unix(0, v*(nanosPerSecond/l.perSecond)).UTC().Format("15:04:05.999999999")
			if v == 24*60*60*l.perSecond {
				return strings.Replace(clock, "00", "24", 1), true
			}
			return clock, v >= 0 && v < 24*60*60*l.perSecond
		})
	case l.meaning == asUUID && t.Kind == list.String:
		return each(l, func(from *raw, i int) (string, bool) {
			id := from.texts[i]
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), true
		})
	case l.meaning != asBytes && l.meaning != asText && l.meaning != asUUID:
		return nil
	}
	return func(dst []string, from *raw, faults []fault) []fault {
		if t.Kind == list.Bytes || from.span != "" && utf8.ValidString(from.span) {
			return faults
		}
		for i, text := range dst {
			if !utf8.ValidString(text) {
				faults = append(faults, fault{i, l.show(from, i)})
			}
		}
		return faults
	}
}
