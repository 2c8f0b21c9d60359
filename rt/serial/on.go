//go:build pipec_serial

package serial

import (
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// The clocks are the process's, so it must make one run, with one worker.
var (
	inSection              [sections]atomic.Int64 // since the latest start or end of a stage
	stageStart, stageEnded time.Time
	times                  struct{ Shared, OneTask, Between, Source, Sink, Memory, Sync, Disk time.Duration }
)

// The locks whose holders are in a Section.
type (
	SourceLock struct{ lock }
	SinkLock   struct{ lock }
	MemoryLock struct{ lock }
)

type lock struct {
	mu    sync.Mutex
	visit Visit
}

func (l *lock) enter(s Section) {
	l.mu.Lock()
	l.visit = s.Enter()
}

// Lock implements sync.Locker.
func (l *SourceLock) Lock() { l.enter(Source) }

// Lock implements sync.Locker.
func (l *SinkLock) Lock() { l.enter(Sink) }

// Lock implements sync.Locker.
func (l *MemoryLock) Lock() { l.enter(Memory) }

// Unlock implements sync.Locker.
func (l *lock) Unlock() {
	l.visit.Leave()
	l.mu.Unlock()
}

// Visit is a stay in a Section.
type Visit struct {
	section Section
	start   time.Time
}

// Enter starts a stay.
func (s Section) Enter() Visit { return Visit{s, time.Now()} }

// Leave ends it.
func (v Visit) Leave() { inSection[v.section].Add(int64(time.Since(v.start))) }

// lap returns the time since an instant, less that spent on the disk, and the time in each section.
func lap(since time.Time) (took time.Duration, in [sections]time.Duration) {
	for s := range in {
		in[s] = time.Duration(inSection[s].Swap(0))
	}
	times.Disk += in[Disk]
	return time.Since(since) - in[Disk], in
}

// StartStage is called before a stage's workers start.
func StartStage() {
	if took, _ := lap(stageEnded); !stageEnded.IsZero() {
		times.Between += took
	}
	stageStart = time.Now()
}

// EndStage is called once they have ended.
func EndStage(tasks int) {
	if took, in := lap(stageStart); tasks <= 1 {
		times.OneTask += took
	} else {
		times.Source, times.Sink, times.Memory = times.Source+in[Source], times.Sink+in[Sink], times.Memory+in[Memory]
		times.Shared += took - in[Source] - in[Sink] - in[Memory]
	}
	stageEnded = time.Now()
}

// Report is called once the run has published its outputs. It writes the times,
// which add up to that since the first stage began, to the file that PIPEC_SERIAL names.
func Report() error {
	times.Sync, _ = lap(stageEnded)
	text, err := json.Marshal(times)
	if err != nil {
		return err
	}
	return os.WriteFile(os.Getenv("PIPEC_SERIAL"), text, 0o666)
}
