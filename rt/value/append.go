package value

import (
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"time"
)

// The appenders store whole words and then trim, so they may overwrite any of
// a slice's spare capacity.

const (
	zeros = 0x3030303030303030 // eight of '0'
	// spare is room for a sign, 38 digits, a point and one word beyond them.
	spare = 56
)

// room returns b with at least spare bytes of capacity, and those bytes.
func room(b []byte) ([]byte, *[spare]byte) {
	if cap(b)-len(b) < spare {
		b = append(b, make([]byte, spare)...)[:len(b)]
	}
	return b, (*[spare]byte)(b[len(b) : len(b)+spare])
}

// put stores a word at w[i:].
func put(w *[spare]byte, i int, word uint64) { binary.LittleEndian.PutUint64(w[i:i+8], word) }

// digits8 spreads v, below 10^8, over eight bytes of 0 to 9, the leading digit
// lowest. Each step splits every lane in two by a multiplication.
func digits8(v uint64) uint64 {
	v = v<<32 - v*109951163>>40*(1e4<<32-1)
	tops := v * 10486 >> 20 & 0x0000007f0000007f
	v = v<<16 - tops*(100<<16-1)
	tops = v * 103 >> 10 & 0x000f000f000f000f
	return v<<8 - tops*(10<<8-1)
}

// putUint writes v at w[i:] and returns the end.
func putUint(w *[spare]byte, i int, v uint64) int {
	if v >= 1e8 {
		i = putUint(w, i, v/1e8)
		put(w, i, digits8(v%1e8)|zeros)
		return i + 8
	}
	word, size := trimmed(digits8(v))
	put(w, i, word)
	return i + size
}

// trimmed turns the result of digits8 into text without leading zeros.
func trimmed(word uint64) (text uint64, size int) {
	skip := bits.TrailingZeros64(word|1<<56) & 56
	return (word | zeros) >> skip, 8 - skip>>3
}

// putPadded writes v at w[i:] as width digits and returns the end.
func putPadded(w *[spare]byte, i int, v uint64, width int) int {
	if width > 8 {
		i = putPadded(w, i, v/1e8, width-8)
		v, width = v%1e8, 8
	}
	put(w, i, (digits8(v)|zeros)>>uint(64-8*width))
	return i + width
}

// putSign writes a minus if v is negative, and returns the end and v's size.
func putSign(w *[spare]byte, v int64) (int, uint64) {
	w[0] = '-'
	mask := v >> 63
	return int(-mask), uint64(v ^ mask - mask)
}

// AppendInt appends v in base ten.
func AppendInt(b []byte, v int64) []byte {
	if uint64(v) >= 1e8 || cap(b)-len(b) < 8 {
		return appendLongInt(b, v)
	}
	word, size := trimmed(digits8(uint64(v)))
	binary.LittleEndian.PutUint64(b[len(b):len(b)+8], word)
	return b[:len(b)+size]
}

func appendLongInt(b []byte, v int64) []byte {
	b, w := room(b)
	i, size := putSign(w, v)
	return b[:len(b)+putUint(w, i, size)]
}

// AppendDecimal appends v with scale digits after the point.
func AppendDecimal(b []byte, v int64, scale int) []byte {
	if scale == 0 {
		return AppendInt(b, v)
	}
	b, w := room(b)
	i, size := putSign(w, v)
	if size < 1e8 && scale < 8 {
		word, wholeBits := digits8(size), uint(64-8*scale)&63
		skip := uint(bits.TrailingZeros64(word|1<<(wholeBits-8))) & 56
		put(w, i, (word|zeros)>>skip)
		i += int(wholeBits-skip) / 8
		put(w, i, (word|zeros)>>wholeBits<<8|'.')
		return b[:len(b)+i+1+scale]
	}
	var whole uint64
	if scale < len(pow10) {
		whole, size = size/pow10[scale], size%pow10[scale]
	}
	i = putUint(w, i, whole)
	w[i] = '.'
	return b[:len(b)+putPadded(w, i+1, size, scale)]
}

// AppendWide appends v with scale digits after the point.
func AppendWide(b []byte, v Int128, scale int) []byte {
	if v.IsInt64() {
		return AppendDecimal(b, v.Narrow(), scale)
	}
	b, w := room(b)
	i, _ := putSign(w, v.Hi)
	size := v.magnitude()
	high, low := bits.Div64(size[1], size[0], 1e19)
	var end int
	if high == 0 {
		end = putUint(w, i, low)
	} else {
		end = putPadded(w, putUint(w, i, high), low, 19)
	}
	if scale == 0 {
		return b[:len(b)+end]
	}
	if missing := scale + 1 - (end - i); missing > 0 {
		end = i + missing + copy(w[i+missing:], w[i:end])
		copy(w[i:i+missing], "00000000000000000000")
	}
	copy(w[end-scale+1:], w[end-scale:end])
	w[end-scale] = '.'
	return b[:len(b)+end+1]
}

// AppendBool appends true or false.
func AppendBool(b []byte, v bool) []byte {
	n := BoolToInt(v) // a branch would be mispredicted
	b = append(b, "false"...)
	binary.LittleEndian.PutUint32(b[len(b)-5:], [2]uint32{'f' | 'a'<<8 | 'l'<<16 | 's'<<24, 't' | 'r'<<8 | 'u'<<16 | 'e'<<24}[n])
	return b[:len(b)-int(n)]
}

// AppendBase64 appends s in standard, padded base64.
func AppendBase64(b []byte, s string) []byte {
	return base64.StdEncoding.AppendEncode(b, BytesOf(s))
}

// putDate writes the ten bytes of YYYY-MM-DD.
func putDate(w *[spare]byte, days int64) {
	year, month, day := Civil(days)
	word := digits8(uint64(year*1e4+month*100+day)) | zeros
	put(w, 0, word&0xffffffff|'-'<<32|word>>32&0xffff<<40|'-'<<56)
	put(w, 8, word>>48)
}

// AppendDate appends a date as YYYY-MM-DD.
func AppendDate(b []byte, days int64) []byte {
	if days < firstDay || days > lastDay {
		return time.Unix(days*secondsPerDay, 0).UTC().AppendFormat(b, time.DateOnly)
	}
	b, w := room(b)
	putDate(w, days)
	return b[:len(b)+len(time.DateOnly)]
}

// AppendTimestamp appends an instant in RFC 3339, in UTC. Its fraction of a
// second has no trailing zeros, and is left out if it is zero.
func AppendTimestamp(b []byte, micros int64) []byte {
	if !validTimestamp(micros) {
		return time.UnixMicro(micros).UTC().AppendFormat(b, time.RFC3339Nano)
	}
	b, w := room(b)
	since := uint64(micros - firstDay*MicrosPerDay)
	putDate(w, int64(since/MicrosPerDay)+firstDay)
	w[10] = 'T'
	seconds := since / microsPerSecond % secondsPerDay
	// HH0MM0SS, with colons in place of the two zeros.
	put(w, 11, digits8(seconds/3600*1e6+seconds/60%60*1e3+seconds%60)|zeros|':'<<16|':'<<40)
	end := len(time.DateTime)
	if fraction := since % microsPerSecond; fraction != 0 {
		word := digits8(fraction) >> 8 // a zero, which the point replaces, and six digits
		put(w, end, (word|zeros)&^0xff|'.')
		end += 8 - bits.LeadingZeros64(word)/8
	}
	w[end] = 'Z'
	return b[:len(b)+end+1]
}
