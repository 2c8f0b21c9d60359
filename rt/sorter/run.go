// Package sorter orders rows by an order key in field 1, then by the tag in
// their header, then as they were added.
//
// Each worker sorts its rows in runs, which stay in memory while they fit. A
// run notes a row every few kilobytes. Those marks are an exact sample of the
// input, whatever its order or skew: they give the bounds of equal ranges, and
// let a worker merge one range from all runs while others merge the rest.
package sorter

import (
	"cmp"
	"math"
	"sort"
	"strings"

	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/spill"
)

// KeyField is the field of a row that holds its order key.
const KeyField = 1

const (
	memoryStride = 4 << 10
	frameSize    = 16 << 10
	markSize     = 32
)

// Tag turns a small number into a row's tag.
func Tag(n uint32) uint64 { return uint64(n) << (64 - row.HashBits) }

// MaxInputs is how many inputs can share an order. InputTag numbers them above
// the bits of a Tag, and keeps one number for the place after the last.
const MaxInputs = 1<<(row.HashBits-32) - 1

// InputTag returns the lowest tag of an input's rows.
func InputTag(input int) uint64 { return uint64(input) << (64 - row.HashBits + 32) }

// InputOf returns the input that a row came from.
func InputOf(r row.Row) int { return int(r.Hash() / InputTag(1)) }

func keyOf(r row.Row) string { return r.String(KeyField) }

// Bound is a place in the order.
type Bound struct {
	Key string
	Tag uint64
}

// KeyEnd returns the place after all rows with a key.
func KeyEnd(key string) Bound { return Bound{key, math.MaxUint64} }

// BoundOf returns the place of a row. Its key is a view of the row's.
func BoundOf(r row.Row) Bound { return Bound{keyOf(r), r.Hash()} }

// Compare orders two places.
func (b Bound) Compare(other Bound) int {
	if order := strings.Compare(b.Key, other.Key); order != 0 {
		return order
	}
	return cmp.Compare(b.Tag, other.Tag)
}

// Run is sorted rows, in a block or in consecutive frames of a spill file.
type Run struct {
	block        []byte
	file         *spill.File
	start, end   int64 // offsets in either
	bytes        int   // of rows
	rows         int64
	largestFrame int
	alike        int // bytes of frames that end in the same prefix as the one before, and so defeat skim

	marks []mark
	keys  []byte // of the marks, one after another
}

// mark is a row of a run from which reading can start.
type mark struct {
	offset int64
	rank   int64 // the run's rows before it
	tag    uint64
	keyEnd int
}

func (r *Run) addMark(offset, rank int64, at Bound) {
	r.keys = append(r.keys, at.Key...)
	r.marks = append(r.marks, mark{offset, rank, at.Tag, len(r.keys)})
}

func (r *Run) bound(i int) Bound {
	start := 0
	if i > 0 {
		start = r.marks[i-1].keyEnd
	}
	return Bound{row.Text(r.keys[start:r.marks[i].keyEnd]), r.marks[i].tag}
}

func (r *Run) indexSize() int { return cap(r.marks)*markSize + cap(r.keys) }

// thin drops every other mark.
func (r *Run) thin() {
	var kept Run
	for i := 1; i < len(r.marks); i += 2 {
		kept.addMark(r.marks[i].offset, r.marks[i].rank, r.bound(i))
	}
	r.marks, r.keys = kept.marks, kept.keys
}

// marksBefore counts the marks that come before a place.
func (r *Run) marksBefore(at Bound) int {
	return sort.Search(len(r.marks), func(i int) bool { return r.bound(i).Compare(at) >= 0 })
}

// seek returns a mark before which every row comes before from.
func (r *Run) seek(from *Bound) mark {
	if from != nil {
		if before := r.marksBefore(*from); before > 0 {
			return r.marks[before-1]
		}
	}
	return mark{offset: r.start}
}

// skim is seek, but goes on past whole frames by the prefix of each one's last
// key, which its header holds. The mark that it returns has no rank.
func (r *Run) skim(from *Bound) mark {
	at := mark{offset: r.seek(from).offset}
	var headers spill.Reader
	for from != nil && r.file != nil && at.offset < r.end {
		frame := headers.Peek(r.file, at.offset)
		if uint64(frame.Link) >= row.Prefix(from.Key, 0) {
			break
		}
		at.offset = frame.Next
	}
	return at
}

// runWriter appends rows, in order, to a run.
type runWriter struct {
	run      *Run
	stride   int // bytes between marks
	unmarked int
	framed   int // bytes in the open frame
	// last is the prefix of the latest row, and linked that of the latest closed frame.
	last, linked uint64
}

func (w *runWriter) add(r row.Row) {
	run, size := w.run, r.Size()
	if run.file == nil {
		w.mark(run.end, r)
		run.end += int64(copy(run.block[run.end:], r.Bytes()))
	} else {
		if w.framed == 0 || w.framed+size > frameSize {
			w.endFrame()
			w.mark(run.end, r)
			run.file.Begin(max(size, frameSize))
		}
		run.file.Append(r.Bytes())
		w.framed, w.last = w.framed+size, row.Prefix(keyOf(r), 0)
		if size > frameSize {
			w.endFrame() // the file may not have copied the row
		}
	}
	w.unmarked += size
	run.bytes += size
	run.rows++
}

func (w *runWriter) mark(offset int64, r row.Row) {
	// Long keys are marked less often, so that marks stay a small part of a run.
	if w.unmarked >= w.stride && w.unmarked >= 64*len(keyOf(r)) {
		w.run.addMark(offset, w.run.rows, BoundOf(r))
		w.unmarked = 0
	}
}

func (w *runWriter) endFrame() {
	if w.framed > 0 {
		w.run.file.End(int64(w.last))
		if w.last == w.linked {
			w.run.alike += w.framed
		}
		w.linked = w.last
		w.run.end = w.run.file.Size()
		w.run.largestFrame = max(w.run.largestFrame, w.framed)
		w.framed = 0
	}
}

// spiller writes runs to one file, and keeps their marks within a limit by
// spacing them ever wider.
type spiller struct {
	store      *spill.Store
	indexLimit int
	file       *spill.File
	runs       []*Run
	indexSize  int
	stride     int
}

// write spills the rows that fill adds, as one run.
func (s *spiller) write(fill func(*runWriter)) *Run {
	if s.file == nil {
		s.file, s.stride = s.store.Create(), frameSize/2
	}
	w := runWriter{run: &Run{file: s.file, start: s.file.Size(), end: s.file.Size()}, stride: s.stride}
	fill(&w)
	w.endFrame()
	s.file.Flush()
	s.runs = append(s.runs, w.run)
	for s.indexSize += w.run.indexSize(); s.indexSize > s.indexLimit; s.stride = max(2*s.stride, frameSize*3/2) {
		s.indexSize = 0
		for _, run := range s.runs {
			run.thin()
			s.indexSize += run.indexSize()
		}
	}
	return w.run
}
