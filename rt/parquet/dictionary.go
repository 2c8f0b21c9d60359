package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	dictionaryBits     = 16
	maxDictionary      = 1 << dictionaryBits / 2 // entries
	maxDictionaryBytes = 1 << 20
	// After trialValues, a column that has hardly repeated itself is given up.
	trialValues = 4096
)

// dictionary holds the distinct values of a column, in plain encoding.
type dictionary struct {
	values  []byte
	starts  []int32 // of each entry, and of the end
	indices []int32 // of each of the column's values

	slots  []uint16 // one more than an entry's index
	hashes []uint64 // by entry
}

func (d *dictionary) width() uint { return max(uint(bits.Len(uint(len(d.hashes)-1))), 1) }

// build reports whether count plain values take less room with a dictionary.
// size is that of one, or 0 if each starts with its length.
func (d *dictionary) build(values []byte, size, count int) bool {
	if size == 1 || count == 0 {
		return false
	}
	if d.slots == nil {
		d.slots = make([]uint16, 1<<dictionaryBits)
	}
	clear(d.slots)
	d.values, d.starts, d.hashes = d.values[:0], append(d.starts[:0], 0), d.hashes[:0]
	d.indices = slices.Grow(d.indices[:0], count)[:count]
	slots, at, probes := (*[1 << dictionaryBits]uint16)(d.slots), 0, 0
	for i := range d.indices {
		length := size
		if size == 0 {
			length = 4 + int(binary.LittleEndian.Uint32(values[at:]))
		}
		v := values[at : at+length]
		at += length
		// The hash of a single word is that word's alone.
		exact := size == 4 || size == 8
		var hash uint64
		if exact {
			hash = uint64(word(v, size)) * golden
		} else {
			hash = hashBytes(v)
		}
		slot := uint16(hash >> (64 - dictionaryBits))
		for ; slots[slot] != 0; slot++ {
			if e := slots[slot] - 1; d.hashes[e] == hash && (exact || view(d.values[d.starts[e]:d.starts[e+1]]) == view(v)) {
				break
			}
			probes++
		}
		if slots[slot] == 0 {
			entries := len(d.hashes)
			if entries == maxDictionary || len(d.values)+length > maxDictionaryBytes || entries >= trialValues && entries > i-i/32 {
				return false
			}
			d.values, d.hashes = append(d.values, v...), append(d.hashes, hash)
			d.starts, slots[slot] = append(d.starts, int32(len(d.values))), uint16(entries+1)
		}
		if d.indices[i] = int32(slots[slot] - 1); probes > 8*count {
			return false // values that collide must not take quadratic time
		}
	}
	return len(d.values)+count*int(d.width())/8 < len(values)*3/4
}

const golden = 0x9e3779b97f4a7c15

// hashBytes hashes at least four bytes. It has no seed, so that a file is the same on every run.
func hashBytes(b []byte) uint64 {
	if len(b) < 8 {
		return (uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[len(b)-4:]))<<32) * golden
	}
	hash := binary.LittleEndian.Uint64(b[len(b)-8:]) * golden
	for ; len(b) > 8; b = b[8:] {
		hash = (bits.RotateLeft64(hash, 29) ^ binary.LittleEndian.Uint64(b)) * golden
	}
	return hash
}
