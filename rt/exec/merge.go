package exec

import (
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/spill"
)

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

// batchPort gathers rows in a page that stays in the processor's cache, and
// passes it on when it is full or the task ends.
type batchPort struct {
	quietPort
	row.Appender
	space spill.Space
	size  int
	block []byte
	pass  func(row.Page)
}

func newBatchPort(w *Worker, pass func(row.Page)) *batchPort {
	r := w.stage.run
	p := &batchPort{space: r.space, size: r.limits.batch, pass: pass}
	p.Appender = row.Appender{Cursors: make([]row.Cursor, 1), Refill: p.refill}
	return p
}

func (p *batchPort) refill(_, size int) {
	p.space.Admit(size)
	p.endTask()
	p.block = p.space.Pool.Fit(p.block, max(size, p.size))
	p.Cursors[0].Next, p.Cursors[0].End = row.At(p.block), row.At(p.block)+row.Row(max(size, p.size))
}

func (p *batchPort) endTask() {
	if page := (row.Page{Start: row.At(p.block), End: p.Cursors[0].Next}); page.Size() > 0 {
		p.Cursors[0].Next = page.Start
		p.pass(page)
	}
}

func (p *batchPort) close() { p.space.Pool.Put(p.block) }
