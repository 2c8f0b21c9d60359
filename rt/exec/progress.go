package exec

import (
	"sync"
	"time"

	"github.com/pipec-dev/pipec/rt"
)

const progressInterval = 100 * time.Millisecond

// reportProgress reports now, at intervals, and a last time when stop is called.
func (s *stage) reportProgress() (stop func()) {
	if s.run.config.Progress == nil {
		return func() {}
	}
	report := func() {
		defer func() {
			if value := recover(); value != nil {
				s.fail(-1, panicError("the progress function", value))
			}
		}()
		s.run.config.Progress(rt.Progress{Stage: s.name, RowsRead: s.run.rowsRead.Load()})
	}
	report()
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				report()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
		report()
	}
}
