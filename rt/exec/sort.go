package exec

import (
	"slices"

	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sorter"
)

// SortSpec describes a sort, whose rows have their order key in field 1.
type SortSpec struct {
	Name string
	// Limit, if Limited, is how many rows are kept.
	Limited bool
	Limit   int64
	// Keyless says that every key is empty, so the first rows to come are the ones kept.
	Keyless bool
}

// Sort orders rows, and keeps the first of them if it has a limit.
type Sort struct {
	inlet
	spec   SortSpec
	kernel Kernel
	kept   sortedRuns

	quota *quota // set in a stage that only this limit needs
	full  bool   // an earlier stage has given the limit all its rows
}

// AddSort adds a sort.
func (p *Plan) AddSort(spec SortSpec, kernel Kernel, outputs ...Input) *Sort {
	s := &Sort{spec: spec, kernel: kernel, kept: sortedRuns{limit: sorter.NoLimit}}
	if spec.Limited {
		s.kept.limit = spec.Limit
	}
	s.keeper = &s.kept
	p.addInlet(&s.inlet, p.addNode(spec.Name, s, outputs), func(w *Worker) port {
		return &sortPort{Writer: s.kept.newWriter(w.stage.run), sort: s, worker: w}
	})
	return s
}

// Writer returns the worker's end of the sort. It unwinds a task that has filled
// a limit, since one task of a join may give rows almost without end.
func (s *Sort) Writer(w *Worker) *sorter.Writer {
	p := w.ports[s.id].(*sortPort)
	if p.counting && p.Added() >= max(s.spec.Limit, 1) {
		w.check(errUnwanted)
	}
	return p.Writer
}

func (s *Sort) startStage(stage *stage) {
	s.full = s.full || s.quota != nil && s.quota.met
	s.quota = nil
	needsAll := func(in *inlet) bool { return in != &s.inlet && !in.passes && in.workers == 0 }
	if s.spec.Keyless && s.spec.Limited && !slices.ContainsFunc(stage.reached, needsAll) {
		s.quota = &quota{stage: stage, missing: s.spec.Limit}
		s.quota.counts.restart()
		if s.full {
			s.quota.missing = 0
		}
	}
}

func (s *Sort) finish(r *run) error {
	return s.kept.merge(r, s.node, func(w *Worker, batches func(func([]row.Row) bool)) {
		left := s.spec.Limit
		for rows := range batches {
			if s.spec.Limited {
				rows = rows[:min(int64(len(rows)), left)]
			}
			w.check(s.kernel(w, rows))
			if left -= int64(len(rows)); s.spec.Limited && left == 0 {
				return
			}
		}
	})
}

type sortPort struct {
	*sorter.Writer
	sort   *Sort
	worker *Worker
	before int64 // rows added before the task
	// counting is set during a task whose rows go towards a quota.
	counting bool
}

func (p *sortPort) beginTask() {
	p.Tag, p.before, p.counting = sorter.Tag(p.worker.rank()), p.Added(), p.sort.quota != nil
}

func (p *sortPort) endTask() {
	p.Shed()
	if p.counting = false; p.sort.quota != nil {
		p.sort.quota.counts.add(p.worker.task, p.Added()-p.before, p.sort.quota.take)
	}
}

func (p *sortPort) close() {
	if p.sort.full {
		// A stage that was cut short leaves an outer join with rows that only seem unmatched.
		sorter.Release(p.worker.stage.run.space, p.Finish())
		return
	}
	p.sort.kept.keep(p.Writer)
}

// quota ends a stage once its first tasks have given a limit enough rows.
type quota struct {
	stage   *stage
	counts  sequence[int64]
	missing int64
	met     bool
}

func (q *quota) take(task int, rows int64) bool {
	q.missing -= rows
	if q.met = q.missing <= 0; q.met {
		q.stage.satisfy(task)
	}
	return !q.met
}
