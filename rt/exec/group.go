package exec

import (
	"math"

	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/hashtable"
	"github.com/pipec-dev/pipec/rt/row"
)

// GroupSpec describes a group or a distinct.
type GroupSpec struct {
	Name string
	Key  row.Key
	// Combine is as for a hashtable.Grouping.
	Combine func(totals *hashtable.Totals, into, from row.Row)
	// EmptyFields, if not zero, is the number of fields of a row of zeros that
	// stands for no rows at all.
	EmptyFields int
	// Adjacent says that equal keys arrive next to each other, in the order of the tasks.
	Adjacent bool
}

// Group gives one row for each key. Workers first reduce their own rows as far
// as that pays; then each partition's are combined.
type Group struct {
	inlet
	spec   GroupSpec
	kernel Kernel
	kept   partitions
}

// AddGroup adds a group.
func (p *Plan) AddGroup(spec GroupSpec, kernel Kernel, outputs ...Input) *Group {
	g := &Group{spec: spec, kernel: kernel}
	g.keeper = &g.kept
	open := g.openTable
	if spec.Adjacent {
		open, g.passes = g.openAdjacent, true
	}
	p.addInlet(&g.inlet, p.addNode(spec.Name, g, outputs), open)
	return g
}

func (g *Group) openTable(w *Worker) port {
	r := w.stage.run
	rows := r.newPartitionWriter(r.limits.port / 2)
	totals := hashtable.NewTotals(g.grouping(), r.space.Pool, rows, r.limits.port/4)
	return &groupPort{Groups: hashtable.NewGroups(totals, r.limits.port/4), rows: rows, group: g}
}

func (g *Group) grouping() hashtable.Grouping {
	return hashtable.Grouping{Key: g.spec.Key, Combine: g.spec.Combine}
}

// Table returns the worker's end of the group.
func (g *Group) Table(w *Worker) *hashtable.Groups {
	p := w.ports[g.id].(*groupPort)
	if !p.warm {
		p.Warm()
		p.warm = true
	}
	return p.Groups
}

type groupPort struct {
	quietPort
	*hashtable.Groups
	rows  *exchange.Writer
	group *Group
	warm  bool
}

func (p *groupPort) beginTask() { p.warm = false }

func (p *groupPort) close() {
	p.Close()
	p.group.kept.keep(p.rows)
}

func (g *Group) finish(r *run) error {
	defer g.kept.release()
	rows := g.kept.rows()
	cuts := exchange.Cuts(r.limits.taskSize, rows)
	s := r.newStage(g.node.name, g.node)
	if len(cuts) == 1 && g.spec.EmptyFields > 0 {
		return s.each(1, func(w *Worker, _ int) error { return g.kernel(w, []row.Row{r.blankRow(g.spec.EmptyFields)}) })
	}
	return s.each(len(cuts)-1, func(w *Worker, task int) error {
		g.reduce(w, rows.Slice(cuts[task], cuts[task+1]), exchange.First())
		return nil
	})
}

// blankRow returns a Flagged row of zeros, which lasts as long as the run.
func (r *run) blankRow(fields int) row.Row {
	size := (fields + 1) * row.WordSize
	block := r.space.Pool.Get(size)
	clear(block)
	blank := row.At(block)
	blank.Init(0, size)
	blank.Flag()
	return blank
}

// reduce combines and emits some partitions of a level. If their keys are too
// many for one table, what it has reduced is by then in the partitions of the
// level below, to be reduced in turn.
func (g *Group) reduce(w *Worker, rows exchange.Rows, level exchange.Level) {
	r, below := w.stage.run, level.Below()
	allowance := r.limits.task
	if below.Last() {
		allowance = math.MaxInt / 4
	}
	count, bytes := rows.Size()
	reduced := exchange.NewWriter(r.space, below, allowance/3*2)
	defer reduced.Release()
	table := hashtable.NewSizedTotals(g.grouping(), r.space.Pool, reduced, allowance/3, count)
	const mostGrowth = 8 // of rows whose strings keep outgrowing their room
	inPlace := !rows.Spilled() && mostGrowth*bytes <= allowance && table.LeaveInPlace(count)
	liveBatches(rows, func(batch []row.Row) {
		w.check(nil)
		table.Add(batch)
	})
	table.Close()
	if emit := func(batch []row.Row) { w.check(g.kernel(w, batch)) }; table.Complete() {
		if inPlace {
			liveBatches(rows, emit)
		}
		reduced.Finish()
		liveBatches(reduced.All(), emit)
		return
	}
	reduced.Retire()
	for i := range below.Partitions() {
		if part := reduced.All().Slice(i, i+1); !part.Empty() {
			g.reduce(w, part, below)
		}
	}
}

// liveBatches visits the rows that have not been superseded.
func liveBatches(rows exchange.Rows, visit func([]row.Row)) {
	room := make([]row.Row, 0, row.BatchRows)
	for page := range rows.Pages {
		for page.Size() > 0 {
			visit(page.TakeLive(room))
		}
	}
}
