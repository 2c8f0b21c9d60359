package gz

import (
	"bytes"
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// slack is the input that one round of symbols may look at beyond its limit.
const slack = 4 * word

var (
	errHeader   = errors.New("a member does not start with gzip's header")
	errChecksum = errors.New("its checksum does not match")
)

// reader decodes the members of a gzip stream (RFC 1952).
type reader struct {
	inflater
	from    io.Reader
	end     int   // of the input
	fromErr error // once it is set, zeros follow the input

	step      func(*reader) error
	final     bool // the block is its member's last
	stored    int  // bytes left of a block that is not compressed
	given     int  // of the window
	crc, size uint32
	err       error
}

// Reset implements access.Unpacker.
func (r *reader) Reset(from io.Reader) error {
	r.bits, r.count, r.in, r.at, r.end, r.given = 0, 0, 0, 0, 0, 0
	r.from, r.fromErr, r.err, r.step = from, nil, nil, (*reader).header
	return nil
}

func (r *reader) Read(p []byte) (int, error) {
	for r.given == r.at {
		if r.err != nil {
			return 0, r.err
		}
		if r.at >= windowLimit {
			r.slide()
		}
		r.given = r.at
		r.err = r.step(r)
		// Whatever came of the zeros is no part of the stream.
		if r.unread(); r.in > r.end {
			r.at, r.err = r.given, r.cutShort()
		}
		made := r.window[r.given:r.at]
		r.crc, r.size = crc32.Update(r.crc, crc32.IEEETable, made), r.size+uint32(len(made))
	}
	n := copy(p, r.window[r.given:r.at])
	r.given += n
	return n, nil
}

func (r *reader) cutShort() error {
	if errors.Is(r.fromErr, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return r.fromErr
}

// need reads until n bytes of input are at hand, or no more will come.
func (r *reader) need(n int) {
	if r.unread(); r.end-r.in >= n || r.fromErr != nil {
		return
	}
	r.in, r.end = 0, copy(r.input[:], r.input[r.in:r.end])
	for r.end < n && r.fromErr == nil {
		var more int
		more, r.fromErr = r.from.Read(r.input[r.end : inputSize-2*slack])
		r.end += more
	}
	clear(r.input[r.end:][:2*slack])
}

// take returns the next n bits, up to 32. Past the end of the input they are zeros.
func (r *reader) take(n uint) int {
	if r.need((int(n) + 7) / 8); r.in > r.end {
		return 0
	}
	bits, count, in := r.refill(r.bits, r.count, r.in)
	r.bits, r.count, r.in = bits>>n, count-n, in
	r.unread()
	return int(bits & (1<<n - 1))
}

func (r *reader) header() error {
	const (
		magic                                 = 0x088b1f // with the method, which is always DEFLATE
		hasCRC, hasExtra, hasName, hasComment = 2, 4, 8, 16
		reserved                              = 0xe0
	)
	if r.need(1); r.in == r.end {
		return r.fromErr
	}
	if r.take(24) != magic {
		return errHeader
	}
	flags := r.take(8)
	r.skip(6) // the time, and hints
	if flags&reserved != 0 {
		return errHeader
	}
	if flags&hasExtra != 0 {
		r.skip(r.take(16))
	}
	for _, text := range [...]int{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = r.take(8) != 0
		}
	}
	if flags&hasCRC != 0 {
		r.skip(2)
	}
	r.crc, r.size, r.start, r.final, r.step = 0, 0, r.at, false, (*reader).block
	return nil
}

func (r *reader) skip(bytes int) {
	for range bytes {
		r.take(8)
	}
}

func (r *reader) trailer() error {
	r.take(r.count)
	if r.step = (*reader).header; uint32(r.take(32)) != r.crc || uint32(r.take(32)) != r.size {
		return errChecksum
	}
	return nil
}

func (r *reader) block() error {
	const stored, fixed, dynamic = 0, 1, 2
	if r.final {
		return r.trailer()
	}
	r.final, r.step = r.take(1) == 1, (*reader).decode
	switch r.take(2) {
	case stored:
		r.take(r.count)
		if r.stored, r.step = r.take(16), (*reader).copyStored; r.take(16) == r.stored^0xffff {
			return nil
		}
	case fixed:
		run := func(size byte, n int) []byte { return bytes.Repeat([]byte{size}, n) }
		return r.setCodes(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)), run(5, 32))
	case dynamic:
		return r.readCodes()
	}
	return errCorrupt
}

func (r *reader) copyStored() error {
	if r.stored == 0 {
		r.step = (*reader).block
		return nil
	}
	if r.need(1); r.in == r.end {
		return r.cutShort()
	}
	n := copy(r.window[r.at:windowLimit], r.input[r.in:min(r.end, r.in+r.stored)])
	r.at, r.in, r.stored = r.at+n, r.in+n, r.stored-n
	return nil
}

func (r *reader) decode() error {
	r.need(2 * slack)
	limit := r.end - slack
	if r.fromErr != nil {
		limit = r.end + slack/2
	}
	ended, err := r.symbols(limit)
	if ended {
		r.step = (*reader).block
	}
	return err
}

func (r *reader) setCodes(lengths, distances []uint8) error {
	if buildTable(r.lengths[:], lengthBits, lengths, lengthEntry) && buildTable(r.distances[:], distanceBits, distances, distanceEntry) {
		return nil
	}
	return errCorrupt
}

// readCodes reads a block's code lengths, which are themselves coded.
func (r *reader) readCodes() error {
	const repeat, fewZeros, manyZeros, sizeBits = 16, 17, 18, 7
	lengths, distances, given := r.take(5)+endSymbol+1, r.take(5)+1, r.take(4)+4
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var sizeSizes [len(order)]uint8
	for _, symbol := range order[:given] {
		sizeSizes[symbol] = uint8(r.take(3))
	}
	var table [1 << sizeBits]entry
	if lengths > lengthSymbols || distances > distanceSymbols || !buildTable(table[:], sizeBits, sizeSizes[:], lengthEntry) {
		return errCorrupt
	}
	sizes := make([]uint8, 0, lengthSymbols+distanceSymbols)
	for len(sizes) < lengths+distances {
		r.need(1)
		bits, _, _ := r.refill(r.bits, r.count, r.in)
		e := table[bits%uint64(len(table))]
		r.take(uint(e & 63))
		size, times := byte(e>>baseShift), 0
		switch {
		case e&isRare != 0 || size == repeat && len(sizes) == 0:
			return errCorrupt
		case size == repeat:
			size, times = sizes[len(sizes)-1], 3+r.take(2)
		case size == fewZeros:
			size, times = 0, 3+r.take(3)
		case size == manyZeros:
			size, times = 0, 11+r.take(7)
		}
		for range cmp.Or(times, 1) {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) > lengths+distances {
		return errCorrupt
	}
	return r.setCodes(sizes[:lengths], sizes[lengths:])
}
