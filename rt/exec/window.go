package exec

import (
	"github.com/pipec-dev/pipec/rt/exchange"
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
	s := r.newStage(op.node.name, op.node)
	s.taskOutput = r.limits.sortSize
	return s.each(len(cuts)-1, func(w *Worker, task int) error {
		rows := window.Sort(r.space, kept.Slice(cuts[task], cuts[task+1]), r.limits.task, func() { w.check(nil) })
		defer rows.Close()
		return op.kernel(w, rows)
	})
}
