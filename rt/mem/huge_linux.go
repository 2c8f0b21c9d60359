package mem

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A larger block is left to those who fill it, who may be many.
	maxPrefaulted = 4 * HugePage
	// slowHuge is about what a huge page's worth of small ones costs, with their TLB misses.
	slowHuge = 1500 * time.Microsecond
	// slowSmall means that small pages are as scarce as huge ones.
	slowSmall = 3 * time.Millisecond
	// smallTurn is how many bytes get small pages before huge ones are tried again.
	smallTurn = 32 * HugePage
)

// pager chooses the pages of fresh blocks. Huge ones are far cheaper, except while
// the kernel must compact memory or a hypervisor must fetch it back to give one.
// Only the time of a fault shows that.
type pager struct{ smallLeft atomic.Int64 }

// back takes a fresh block of whole huge pages. All its calls are hints.
func (p *pager) back(block []byte) {
	if len(block) > maxPrefaulted {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE)
		return
	}
	if p.smallLeft.Add(-int64(len(block))) >= 0 {
		if prefault(block, unix.MADV_NOHUGEPAGE) > slowSmall {
			p.smallLeft.Store(0)
		}
	} else if prefault(block, unix.MADV_HUGEPAGE) > slowHuge {
		p.smallLeft.Store(smallTurn)
	}
}

// prefault returns the time that each huge page's worth took.
func prefault(block []byte, advice int) time.Duration {
	_ = unix.Madvise(block, advice)
	start := time.Now()
	_ = unix.Madvise(block, unix.MADV_POPULATE_WRITE)
	return time.Since(start) / time.Duration(len(block)/HugePage)
}

// discard frees a block's pages. Unlike unmapping, several threads can do it at once.
func discard(block []byte) { _ = unix.Madvise(block, unix.MADV_DONTNEED) }
