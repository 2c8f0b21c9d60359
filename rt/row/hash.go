package row

import (
	"math/bits"
	"unsafe"
)

// Seed starts the hash of a key. It is fixed so that every process of a job,
// on any architecture, sends a key to the same partition.
const Seed uint64 = 0x243f6a8885a308d3

const (
	golden = 0x9e3779b97f4a7c15
	salt   = 0xa4093822299f31d0
)

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// HashWord adds a word to a hash.
func HashWord(hash, word uint64) uint64 { return fold(hash^word, golden) }

// Spread remixes a row's hash, so that its top bits vary among the rows of one partition.
func Spread(hash uint64) uint64 { return hash >> (64 - HashBits) * golden }

func load64(s string, i int) uint64 {
	if checked {
		_ = s[i : i+8]
	}
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))
}

func load32(s string, i int) uint64 {
	if checked {
		_ = s[i : i+4]
	}
	return uint64(*(*uint32)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i)))
}

// short packs a string of under 8 bytes, so that strings of one length differ if their words do.
func short(s string) uint64 {
	switch n := len(s); {
	case n >= 4:
		return load32(s, 0) | load32(s, n-4)<<32
	case n > 0:
		return uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	default:
		return 0
	}
}

// HashString adds a string to a hash.
func HashString(hash uint64, s string) uint64 {
	n := len(s)
	hash += uint64(n) * salt
	if n < 8 {
		return HashWord(hash, short(s))
	}
	for i := 0; i+8 < n; i += 8 {
		hash = HashWord(hash, load64(s, i))
	}
	return HashWord(hash, load64(s, n-8))
}

// IntWord is an int as a word of a key.
func IntWord(v int64) uint64 { return uint64(v) }

// OrZero returns v, or its type's zero if it is null, so that null keys are alike.
func OrZero[T uint64 | string](v T, null bool) T {
	if null {
		var zero T
		return zero
	}
	return v
}

// Key says where the key of a row lies: Words fields from field 1 that are
// equal bit for bit, then Strings fields.
type Key struct{ Words, Strings int }

// Equal reports whether two rows have the same key.
func (k Key) Equal(a, b Row) bool {
	for i := 1; i <= k.Words; i++ {
		if a.Word(i) != b.Word(i) {
			return false
		}
	}
	for i := k.Words + 1; i <= k.Words+k.Strings; i++ {
		if a.String(i) != b.String(i) {
			return false
		}
	}
	return true
}
