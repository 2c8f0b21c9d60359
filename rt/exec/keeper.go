package exec

import (
	"slices"
	"sync"

	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sorter"
)

// keeper holds an input's rows from the stages that make them until the stage
// that reads them. It is one of the two below, which a cluster's tasks can ship.
type keeper interface{ isKeeper() }

func (*partitions) isKeeper() {}
func (*sortedRuns) isKeeper() {}

// partitions keeps rows by their hashes.
type partitions struct {
	mu      sync.Mutex
	writers []*exchange.Writer
}

func (r *run) newPartitionWriter(allowance int) *exchange.Writer {
	return exchange.NewWriter(r.space, exchange.First(), allowance)
}

func (p *partitions) keep(w *exchange.Writer) {
	w.Retire()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writers = append(p.writers, w)
}

func (p *partitions) rows() exchange.Rows {
	return exchange.Rows{Writers: p.writers, End: exchange.First().Partitions()}
}

func (p *partitions) release() {
	p.rows().Release()
	p.writers = nil
}

// sortedRuns keeps rows by their order keys.
type sortedRuns struct {
	limit int64
	mu    sync.Mutex
	runs  []*sorter.Run
}

func (k *sortedRuns) newWriter(r *run) *sorter.Writer {
	return sorter.NewWriter(r.space, r.limits.port, r.limits.share/r.limits.workers, k.limit)
}

func (k *sortedRuns) keep(w *sorter.Writer) {
	runs := w.Finish()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.runs = append(k.runs, runs...)
}

// narrow merges runs until one task can read from all of them at once, in so many places.
func (k *sortedRuns) narrow(r *run, name string, places int) error {
	for {
		fanIn := sorter.FanIn(k.runs, r.limits.task/2/places)
		if len(k.runs) <= fanIn {
			return nil
		}
		groups := slices.Collect(slices.Chunk(k.runs, min(fanIn, max(len(k.runs)/r.limits.workers, 2))))
		merged := make([]*sorter.Run, len(groups))
		err := r.newStage(name+": merge runs", nil).each(len(groups), func(_ *Worker, task int) error {
			merged[task] = sorter.Combine(r.space, groups[task], r.limits.port/8*r.limits.workers/len(groups))
			return nil
		})
		if err != nil {
			return err
		}
		sorter.Release(r.space, k.runs)
		k.runs = merged
	}
}

// tasks returns how many ranges are worth a task of the stage, and tells it their size.
func (k *sortedRuns) tasks(s *stage) int {
	if k.limit != sorter.NoLimit {
		return 1
	}
	l, total := s.run.limits, sorter.Size(k.runs)
	s.taskOutput = max(min(l.sortSize, total/(4*l.workers)+l.taskSize), 2*sorter.SeekCost(k.runs))
	return total/s.taskOutput + 1
}

// merge runs a node's stage, with a task for each range of the order, and then
// discards the rows. A task calls rows to be given its batches.
func (k *sortedRuns) merge(r *run, n *node, do func(w *Worker, rows func(yield func([]row.Row) bool))) error {
	if len(k.runs) == 0 {
		return nil
	}
	if err := k.narrow(r, n.name, 1); err != nil {
		return err
	}
	defer func() { sorter.Release(r.space, k.runs) }()
	s := r.newStage(n.name, n)
	count := k.tasks(s)
	ranges := sorter.Cut(sorter.Sample(k.runs, count), count)
	return s.each(len(ranges), func(w *Worker, task int) error {
		do(w, func(yield func([]row.Row) bool) { sorter.Merge(r.space.Pool, k.runs, ranges[task], yield) })
		return nil
	})
}

// mergeKeys is merge with each key's rows in one task.
func (k *sortedRuns) mergeKeys(r *run, n *node, do func(w *Worker, rows func(yield func([]row.Row) bool))) error {
	stage := exchangeStage{wholeKeys: true, streams: 1}
	return stage.run(r, n, k, func(w *Worker, within sorter.Range, _ int64) {
		do(w, func(yield func([]row.Row) bool) { sorter.Merge(r.space.Pool, k.runs, within, yield) })
	})
}
