package exec

import (
	"slices"

	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/sorter"
	"github.com/pipec-dev/pipec/rt/window"
)

// WindowKernel takes the rows of some keys through the stages that follow a window.
type WindowKernel func(w *Worker, rows *window.Rows) error

// Window brings the rows of each key together, in order.
type Window struct {
	inlet
	kernel WindowKernel
	kept   partitions
}

// AddWindow adds a window. If top is not 0, only that many rows of a key are needed.
func (p *Plan) AddWindow(name string, top int, kernel WindowKernel, outputs ...Input) *Window {
	op := &Window{kernel: kernel}
	op.keeper = &op.kept
	p.addInlet(&op.inlet, p.addNode(name, op, outputs), func(w *Worker) port {
		r := w.stage.run
		rows := r.newPartitionWriter(r.limits.port / 2)
		return &windowPort{Writer: window.NewWriter(r.space.Pool, rows, top, r.limits.port/3), kept: &op.kept}
	})
	return op
}

// Writer returns the worker's end of the window.
func (op *Window) Writer(w *Worker) *window.Writer { return w.ports[op.id].(*windowPort).Writer }

type windowPort struct {
	quietPort
	*window.Writer
	kept *partitions
}

func (p *windowPort) close() {
	p.Close()
	p.kept.keep(p.Rows)
}

func (op *Window) finish(r *run) error {
	defer op.kept.release()
	kept := op.kept.rows()
	cuts := exchange.Cuts(r.limits.taskSize, kept)
	_, total := kept.Size()
	sorted := make([]*window.Rows, len(cuts)-1)
	for task := range sorted {
		from := kept.Slice(cuts[task], cuts[task+1])
		if _, bytes := from.Size(); r.limits.workers > 1 && bytes > max(3*r.limits.sortSize, total/(2*r.limits.workers)) {
			var err error
			if sorted[task], err = op.sortTogether(r, from); err != nil {
				return err
			}
		}
	}
	s := r.newStage(op.node.name, op.node)
	s.taskOutput = r.limits.sortSize
	return s.each(len(sorted), func(w *Worker, task int) error {
		rows, sorting := sorted[task], windowSorter(w)
		if rows == nil {
			rows = sorting.Sort(kept.Slice(cuts[task], cuts[task+1]))
		}
		defer rows.Close()
		rows.Check = sorting.Check
		return op.kernel(w, rows)
	})
}

func windowSorter(w *Worker) window.Sorter {
	return window.Sorter{Space: w.stage.run.space, Size: w.stage.run.limits.task, Check: func() { w.check(nil) }}
}

// sortTogether has all workers sort partitions that would keep one busy long after the others.
func (op *Window) sortTogether(r *run, from exchange.Rows) (rows *window.Rows, _ error) {
	runs := make([][]*sorter.Run, len(from.Writers))
	err := r.newStage(op.node.name+": sort", nil).each(len(runs), func(w *Worker, task int) error {
		runs[task] = windowSorter(w).Runs(exchange.Rows{Writers: from.Writers[task : task+1], First: from.First, End: from.End})
		return nil
	})
	if err == nil {
		err = r.newStage(op.node.name+": gather runs", nil).each(1, func(w *Worker, _ int) error {
			rows = windowSorter(w).Merge(slices.Concat(runs...))
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	ranges := rows.Ranges()
	return rows, r.newStage(op.node.name+": merge", nil).each(len(ranges), func(_ *Worker, task int) error {
		rows.List(ranges[task])
		return nil
	})
}
