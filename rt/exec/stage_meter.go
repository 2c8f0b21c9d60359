package exec

import (
	"sync"
	"time"

	"github.com/pipec-dev/pipec/rt"
)

// meter measures a stage.
type meter struct {
	start   time.Time
	spilled int64 // by the run, before the stage

	mu             sync.Mutex
	longest, total time.Duration // of the workers' times
}

func (s *stage) startMeter() {
	s.meter.start, s.meter.spilled = time.Now(), s.run.space.Store.Written()
	s.run.space.Pool.TakeHighWater()
}

// workerDone notes that a worker has found no more to do.
func (m *meter) workerDone() {
	took := time.Since(m.start)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.longest, m.total = max(m.longest, took), m.total+took
}

// record adds the stage, which has ended, to the run's statistics.
func (s *stage) record() {
	r, m := s.run, &s.meter
	stats := rt.StageStats{
		Name: s.name, Duration: time.Since(m.start), Tasks: int(s.tasks.Load()), Workers: s.workers, Skew: 1,
		PeakMemory: int64(r.space.Pool.TakeHighWater()), SpilledBytes: r.space.Store.Written() - m.spilled,
	}
	if m.total > 0 {
		stats.Skew = float64(m.longest) * float64(s.workers) / float64(m.total)
	}
	r.stages = append(r.stages, stats)
	if r.analysis != nil {
		r.analysis.addStage(s, stats)
	}
}

func (r *run) stats() rt.Stats {
	return rt.Stats{
		Duration:     time.Since(r.start),
		Workers:      r.limits.workers,
		RowsRead:     r.rowsRead.Load(),
		RowsWritten:  r.rowsWritten.Load(),
		RowsTrapped:  r.rowsTrapped.Load(),
		PeakMemory:   int64(r.space.Pool.Peak()),
		SpilledBytes: r.space.Store.Written(),
		Stages:       r.stages,
	}
}
