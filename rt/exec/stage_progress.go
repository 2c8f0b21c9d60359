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
	bytesBefore := s.run.bytesRead.Load()
	report := func(ended bool) {
		defer func() {
			if value := recover(); value != nil {
				s.fail(-1, panicError("the progress function", value))
			}
		}()
		s.run.config.Progress(s.progress(bytesBefore, ended))
	}
	report(false)
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				report(false)
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
		report(true)
	}
}

// progress measures a source by its bytes, and any other stage by its tasks.
func (s *stage) progress(bytesBefore int64, ended bool) rt.Progress {
	p := rt.Progress{Stage: s.name, RowsRead: s.run.rowsRead.Load(), BytesRead: s.run.bytesRead.Load()}
	p.Done, p.Total = s.tasks.Load()-int64(s.workers), int64(s.count)
	for _, scan := range s.run.plan.scans {
		if scan.node == s.run.current && len(scan.extent.Paths)+len(scan.extent.Objects) > 0 {
			p.Done, p.Total = p.BytesRead-bytesBefore, max(scan.extent.Bytes, 0)
		}
	}
	if p.Done = min(max(p.Done, 0), p.Total); ended {
		p.Done = p.Total
	}
	return p
}

// advance returns a source.Env.Advance, if anyone asks for progress.
func (r *run) advance() func(bytes int64) {
	if r.config.Progress == nil {
		return nil
	}
	return func(bytes int64) { r.bytesRead.Add(bytes) }
}
