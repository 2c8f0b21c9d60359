package exec

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/units"
)

// This file keeps the memory limit for things that are larger than the allowances
// in limits: long records, long rows and the windows of compressed streams. Each
// takes from the share, and the run fails if there is no room even so.

const (
	// rowCopies is how many times a worker may hold a row: as it is read, as a key,
	// in a table, and twice in a merge, each in a block of a round size.
	rowCopies = 8
	// cursorCopies is more for a window, each of whose cursors merges for itself.
	cursorCopies = 32
	// sourcePart is the inverse of the part of the memory that sources may reserve,
	// since a record is copied a few times on its way.
	sourcePart = 4
)

// longRows is what a run knows of rows that are longer than limits.longRow.
type longRows struct {
	mu      sync.Mutex
	longest int
	// workers is how many can hold such rows at once, or 0 until there is one.
	workers atomic.Int64
}

// noteRow is told of a row before room is made for it.
func (r *run) noteRow(size int) {
	if size < r.limits.longRow {
		return
	}
	long := &r.longRows
	long.mu.Lock()
	defer long.mu.Unlock()
	if size <= long.longest {
		return
	}
	copies := rowCopies
	if slices.ContainsFunc(r.plan.nodes, func(n *node) bool { _, is := n.op.(*Window); return is }) {
		copies += cursorCopies
	}
	r.space.Share.Give((long.longest - size) * rowCopies)
	long.longest = size
	long.workers.Store(int64(max(r.limits.total/2/(copies*size), 1)))
	guard := r.guard(needs("a row of "+units.FormatBytes(int64(size))+", with its keys, ", r.largerLimit(2*copies*size)))
	guard.Limit -= size // for a copy on the heap, which does not ask
	r.space.Pool.SetGuard(guard)
}

// mostWorkers is how many workers have room for the longest row so far.
func (r *run) mostWorkers() int {
	if workers := r.longRows.workers.Load(); workers > 0 {
		return int(workers)
	}
	return math.MaxInt
}

// leaves reports whether a worker between tasks must leave its stage, to make room for long rows.
func (s *stage) leaves() bool {
	left := s.left.Load()
	return s.workers-int(left) > s.run.mostWorkers() && s.left.CompareAndSwap(left, left+1)
}

func (r *run) guard(refusal error) mem.Guard {
	// The heap is measured, so only the part of the overhead that is code remains.
	return mem.Guard{Limit: int(r.limits.claimed - r.config.Overhead/2), OwnsHeap: r.config.Overhead > 0, Refusal: refusal}
}

func needs(subject string, mebibytes int) error {
	return fmt.Errorf("%sneeds a memory limit of at least --memory %dMiB", subject, mebibytes)
}

// limitFor is the limit, in mebibytes, of which so many bytes are usable.
func (r *run) limitFor(usable int) int { return (usable*32/31+int(r.config.Overhead))/mebibyte + 2 }

// largerLimit is limitFor, for a run that has found its own limit too small.
func (r *run) largerLimit(usable int) int {
	return max(r.limitFor(usable), int(2*r.limits.claimed/mebibyte))
}

// reserve implements source.Env.Reserve.
func (r *run) reserve(bytes int) error {
	const record = "a record this large "
	var err error
	if total := int(r.reserved.Add(int64(bytes))) * sourcePart; bytes > 0 && total > r.limits.total {
		err = needs(record, r.limitFor(total))
	} else if bytes >= r.limits.longRow {
		err = r.space.Pool.Admit(r.guard(needs(record, r.largerLimit(2*total))), bytes)
	}
	if err != nil {
		r.reserved.Add(-int64(bytes))
		return err
	}
	r.space.Share.Give(-bytes * (sourcePart - 1))
	r.space.Pool.Spare(int(r.reserved.Load()) * (sourcePart - 1))
	return nil
}

// hold implements source.Env.Hold.
func (r *run) hold(bytes int) error {
	if bytes > 0 {
		if 2*bytes > r.limits.total {
			return needs("", r.limitFor(2*bytes))
		}
		guard := r.guard(needs("", r.largerLimit(sourcePart*bytes)))
		if err := r.space.Pool.Admit(guard, bytes); err != nil {
			return err
		}
		r.space.Pool.Spare(bytes)
		r.guardOnce(guard)
	}
	r.space.Share.Give(-bytes)
	return nil
}

// guardOnce sets a guard, unless a long row has set a stricter one.
func (r *run) guardOnce(guard mem.Guard) {
	r.longRows.mu.Lock()
	defer r.longRows.mu.Unlock()
	if r.longRows.longest == 0 {
		guard.Refusal = fmt.Errorf("the window of a compressed input %w", guard.Refusal)
		r.space.Pool.SetGuard(guard)
	}
}
