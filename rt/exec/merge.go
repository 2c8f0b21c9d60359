package exec

import "github.com/pipec-dev/pipec/rt/row"

// Merge brings the rows of several kernels to one, so that the code after it
// exists only once.
type Merge struct {
	inlet
	idle
}

// AddMerge adds a merge.
func (p *Plan) AddMerge(name string, kernel Kernel, outputs ...Input) *Merge {
	m := &Merge{}
	m.passes = true
	p.addInlet(&m.inlet, p.addNode(name, m, outputs), func(w *Worker) port {
		room := make([]row.Row, 0, row.BatchRows)
		return newBatchPort(w, func(page row.Page) { w.passPage(page, room, kernel) })
	})
	return m
}

// Writer returns the worker's end of the merge.
func (m *Merge) Writer(w *Worker) *row.Appender { return &w.ports[m.id].(*batchPort).Appender }
