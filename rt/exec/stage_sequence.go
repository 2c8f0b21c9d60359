package exec

import "github.com/pipec-dev/pipec/rt/serial"

// sequence takes a report from each task of a stage, as they end, and hands the
// reports on in the order of the tasks.
type sequence[T any] struct {
	mu      serial.SinkLock
	next    int
	waiting map[int]T
	failed  bool
}

func (q *sequence[T]) restart() { q.next, q.waiting, q.failed = 0, map[int]T{}, false }

// report calls take, never concurrently, for each report whose turn has come.
// An error from it fails the task that made the report.
func (q *sequence[T]) report(w *Worker, from *inlet, report T, take func(T) error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[w.task] = report
	for report, ended := q.waiting[q.next]; ended && !q.failed; report, ended = q.waiting[q.next] {
		delete(q.waiting, q.next)
		if err := take(report); err != nil {
			q.failed = true
			w.stage.overrule(q.next, lateError{err, from.id})
		}
		q.next++
	}
}

// lateError is a task's fault that shows only once the tasks before it have ended.
type lateError struct {
	error
	inlet int
}

func (e lateError) Unwrap() error { return e.error }

// overrule fails a task, in place of any error that cut it short: that came
// after the rows in its report.
func (s *stage) overrule(task int, err lateError) {
	s.mu.Lock()
	other, late := s.err.(lateError) //nolint:errorlint // it is stored unwrapped
	if task < s.errTask || task == s.errTask && (!late || other.inlet < err.inlet) {
		s.err, s.errTask = err, task
	}
	s.mu.Unlock()
	s.stopAfter(task)
}
