package window

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/row"
)

const (
	// MaxTop is the most rows of a key that are worth tracking.
	MaxTop = 16

	keyWords  = 4 // a key's length and up to 24 bytes of it
	maxProbes = 8
	maxTable  = 16 << 20
	// warmUp rows pass before there is a table, which a small input would not repay.
	warmUp = 1 << 10
)

// leaders remembers, for as many short keys as fit, the order prefixes of each
// one's best rows so far. A key that it cannot track loses nothing but speed.
type leaders struct {
	pool      *mem.Pool
	top, size int
	seen      int

	block []byte
	words []uint64 // for each slot the key, then top prefixes in rising order
	slots uint64
	used  uint64
}

// beaten reports whether top rows of the key have smaller prefixes, and else notes this one.
func (l *leaders) beaten(text string, prefix uint64) bool {
	if l.seen++; l.seen < warmUp || len(text) > 8*(keyWords-1) {
		return false
	}
	if 2*l.used >= l.slots && len(l.block) <= min(l.size, maxTable)/2 {
		l.grow()
	}
	best := l.find([keyWords]uint64{uint64(len(text)) + 1, row.Prefix(text, 0), row.Prefix(text, 8), row.Prefix(text, 16)})
	if best == nil {
		return false
	}
	i := len(best) - 1
	if prefix > best[i] {
		return true
	}
	for ; i > 0 && best[i-1] > prefix; i-- {
		best[i] = best[i-1]
	}
	best[i] = prefix
	return false
}

// find returns a key's prefixes, or nil if there is no room for it.
func (l *leaders) find(key [keyWords]uint64) []uint64 {
	hash := row.Seed
	for _, word := range key {
		hash = row.HashWord(hash, word)
	}
	at, _ := bits.Mul64(hash, l.slots)
	stride := uint64(keyWords + l.top)
	for end := min(at+maxProbes, l.slots); at < end; at++ {
		slot := l.words[at*stride:][:stride]
		if slot[0] == 0 {
			l.used++
			copy(slot, key[:])
			for i := range l.top {
				slot[keyWords+i] = math.MaxUint64
			}
		}
		if [keyWords]uint64(slot) == key {
			return slot[keyWords:]
		}
	}
	return nil
}

func (l *leaders) grow() {
	oldBlock, old, stride := l.block, l.words, keyWords+l.top
	l.block = l.pool.Get(2 * len(oldBlock))
	clear(l.block)
	l.slots, l.used = uint64(len(l.block)/8/stride), 0
	l.words = mem.View[uint64](l.block, int(l.slots)*stride)
	for slot := range slices.Chunk(old, stride) {
		if slot[0] != 0 {
			copy(l.find([keyWords]uint64(slot)), slot[keyWords:])
		}
	}
	l.pool.Put(oldBlock)
}
