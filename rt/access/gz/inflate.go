package gz

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

const (
	history  = 32 << 10 // how far back a match may reach
	maxMatch = 258
	// The sizes are powers of two, so that a mask keeps an index in bounds.
	inputSize, windowSize = 64 << 10, 256 << 10
	word                  = 8
	// windowLimit leaves room for a match, and for the words that copying it overruns by.
	windowLimit = windowSize - maxMatch - 4*word
)

var errCorrupt = errors.New("its data is corrupt")

// inflater decodes DEFLATE (RFC 1951) from one buffer to another. A compressed
// file is read no faster than this runs, and the libraries' decoders take their
// input a byte at a time.
type inflater struct {
	bits   uint64
	count  uint // of the bits that are valid
	in, at int  // the next byte of input, and of window
	start  int  // of the window's bytes that belong to this stream

	lengths   [lengthEntries]entry
	distances [distanceEntries]entry
	input     [inputSize + word]byte
	window    [windowSize + word]byte
}

// wordAt takes a byte of input or window at a masked index, which a word always follows.
func wordAt(p *byte) *[word]byte { return (*[word]byte)(unsafe.Pointer(p)) }

func (d *inflater) copyWord(to, from int) {
	*wordAt(&d.window[to&(windowSize-1)]) = *wordAt(&d.window[from&(windowSize-1)])
}

// refill brings the valid bits to at least 56, which is enough for a match.
func (d *inflater) refill(bits uint64, count uint, in int) (uint64, uint, int) {
	return bits | binary.LittleEndian.Uint64(wordAt(&d.input[in&(inputSize-1)])[:])<<(count&63), count | 56, in + int(^count>>3&7)
}

// symbols decodes until the block ends, the window is full or the input is past limit.
func (d *inflater) symbols(limit int) (ended bool, err error) {
	bits, count, in := d.refill(d.bits, d.count, d.in)
	at := d.at
	e := d.lengths[bits&(1<<lengthBits-1)]
	// Each round looks up the next symbol early, so that the wait for it overlaps other work.
	for in <= limit && at < windowLimit {
		if e&isLiteral != 0 {
			d.window[at&(windowSize-1)] = byte(e >> baseShift)
			bits, count, at = bits>>(e&63), count-uint(e&63), at+1
			if e = d.lengths[bits&(1<<lengthBits-1)]; e&isLiteral != 0 {
				d.window[at&(windowSize-1)] = byte(e >> baseShift)
				bits, count, at = bits>>(e&63), count-uint(e&63), at+1
				e = d.lengths[bits&(1<<lengthBits-1)]
			}
			if bits, count, in = d.refill(bits, count, in); e&isLiteral != 0 {
				continue
			}
		}
		if e&isRare != 0 {
			if e&isLink != 0 {
				e = d.lengths[(uint64(e>>baseShift)+bits>>lengthBits&(1<<(maxCode-lengthBits)-1))&(lengthEntries-1)]
				continue
			}
			d.bits, d.count, d.in, d.at = bits>>(e&63), count-uint(e&63), in, at
			if e&isEnd == 0 {
				return false, errCorrupt
			}
			return true, nil
		}
		length := e.value(bits)
		bits, count = bits>>(e&63), count-uint(e&63)
		if e = d.distances[bits&(1<<distanceBits-1)]; e&isLink != 0 {
			e = d.distances[(uint64(e>>baseShift)+bits>>distanceBits&(1<<(maxCode-distanceBits)-1))&(distanceEntries-1)]
		}
		from := at - e.value(bits)
		bits, count = bits>>(e&63), count-uint(e&63)
		if e&isRare != 0 || from < d.start {
			d.bits, d.count, d.in, d.at = bits, count, in, at
			return false, errCorrupt
		}
		bits, count, in = d.refill(bits, count, in)
		e = d.lengths[bits&(1<<lengthBits-1)]
		end := at + length
		if at-from >= word {
			d.copyWord(at, from)
			d.copyWord(at+word, from+word)
			for at, from = at+2*word, from+2*word; at < end; at, from = at+word, from+word {
				d.copyWord(at, from)
			}
		} else {
			for ; at < end; at, from = at+1, from+1 {
				d.window[at&(windowSize-1)] = d.window[from&(windowSize-1)]
			}
		}
		at = end
	}
	d.bits, d.count, d.in, d.at = bits, count, in, at
	return false, nil
}

// unread gives the whole bytes among the bits back to the input.
func (d *inflater) unread() {
	d.in, d.count = d.in-int(d.count>>3), d.count&7
	d.bits &= 1<<d.count - 1
}

// slide makes room in the window.
func (d *inflater) slide() {
	dropped := d.at - history
	d.at, d.start = copy(d.window[:], d.window[dropped:d.at]), max(d.start-dropped, 0)
}
