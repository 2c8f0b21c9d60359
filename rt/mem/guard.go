package mem

import (
	"runtime"
	"runtime/debug"
)

// Guard holds a pool to a limit that planned allowances cannot keep, as when one
// row is larger than they are.
type Guard struct {
	// Limit is for the pool's blocks, and for the Go heap too if OwnsHeap is set.
	Limit int
	// OwnsHeap says that the process does nothing but this run.
	OwnsHeap bool
	// Refusal is the error of a block that does not fit.
	Refusal error
}

// SetGuard makes Get abort rather than pass a limit.
func (p *Pool) SetGuard(g Guard) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.guard = &g
}

// Admit frees what it must for size more bytes, and returns the refusal if that is not enough.
func (p *Pool) Admit(g Guard, size int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.admit(g, size)
}

func (p *Pool) admit(g Guard, size int) error {
	room := g.Limit - size
	if g.OwnsHeap {
		if p.shrinkTo(room - heapSize()) {
			return nil
		}
		debug.FreeOSMemory()
		room -= heapSize()
	}
	if !p.shrinkTo(room) {
		return g.Refusal
	}
	return nil
}

// restrainHeap leaves the collector only what the blocks do not take.
func (p *Pool) restrainHeap() {
	if g := p.guard; g != nil && g.OwnsHeap {
		debug.SetMemoryLimit(int64(max(g.Limit-p.resident, 0)))
	}
}

func heapSize() int {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.Sys - stats.HeapReleased)
}
