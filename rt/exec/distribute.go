package exec

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/rt"
	"github.com/pipec-dev/pipec/rt/abort"
	"github.com/pipec-dev/pipec/rt/cluster"
	"github.com/pipec-dev/pipec/rt/hashtable"
)

// Remote is where Distribute has a plan's tasks run.
type Remote struct {
	Driver *cluster.Driver
	// Slots is how many tasks run at once.
	Slots int
	// Setup starts the input of every task.
	Setup []byte
}

// coordinator is a run whose stages are done by tasks in other processes. It
// takes the nodes in the order of a local run, and keeps for each input only a
// description of its rows, which the engine holds.
type coordinator struct {
	*run
	driver *cluster.Driver
	setup  []byte
	sizes  taskSizes

	feeds   map[int]*feed // by channel
	tables  map[*Join]int // the sizes of the broadcast ones that are still needed
	scratch map[*Write]string
	buffer  []byte

	started   int          // stages
	held      map[int]bool // stages whose blocks the engine keeps
	finished  int          // nodes
	totals    rt.Stats
	published bool
}

// Distribute is Run on a cluster, whose tasks have the memory that config gives.
// Checkpoints are off: the engine keeps each stage's blocks, and replaces lost ones.
func (p *Plan) Distribute(ctx context.Context, config Config, on Remote) (rt.Stats, error) {
	for _, s := range p.stores() {
		if s.badSite == nil && !s.site.Remote {
			return rt.Stats{}, s.explain(fmt.Errorf("a store in a folder cannot be used on a cluster; use %q", "redis://..."))
		}
	}
	for _, scan := range p.scans {
		scan.slots = on.Slots
	}
	config.Stdout, config.Stdin = on.Driver, nil
	r, err := newRun(ctx, p, config)
	if err != nil {
		return rt.Stats{}, err
	}
	defer r.close()
	c := &coordinator{
		run: r, driver: on.Driver, setup: on.Setup,
		feeds: map[int]*feed{}, tables: map[*Join]int{}, scratch: map[*Write]string{}, held: map[int]bool{},
	}
	err = r.complete(func() error {
		c.sizes = r.sizeTasks(on.Slots)
		return abort.Catch(c.finishNodes)
	})
	c.published = err == nil
	stats := c.totals
	stats.Duration, stats.Workers = time.Since(r.start), on.Slots
	stats.RowsWritten += r.rowsWritten.Load()
	return stats, err
}

func (c *coordinator) finishNodes() {
	order := c.plan.ordered()
	for n := nextNode(order); n != nil; n = nextNode(order) {
		c.finishNode(n)
		n.done = true
		c.finished++
		for _, in := range n.inlets {
			delete(c.feeds, in.channel())
		}
		for _, n := range order {
			if join, ok := n.op.(*Join); ok && join.undecided && join.build.complete() {
				c.decide(join)
			}
		}
		c.dropStages()
	}
}

func (c *coordinator) finishNode(n *node) {
	switch op := n.op.(type) {
	case *Scan:
		c.runScan(op)
	case *StoreChanges:
		c.fetchRows(&op.inlet)
	case *Join:
		if op.table == nil {
			c.runKept(n)
		} else {
			delete(c.tables, op)
			abort.On(op.finish(c.run))
		}
	default:
		if len(keepers(n.inlets)) > 0 {
			c.runKept(n)
		} else {
			abort.On(op.finish(c.run))
		}
	}
}

// decide has a join's build side broadcast, if it is small and gives no rows by
// itself: no one task knows which of them have matched.
func (c *coordinator) decide(j *Join) {
	j.undecided = false
	rows, room := c.feedOf(&j.build.inlet).total(), c.sizes.tables
	for _, size := range c.tables {
		room -= size
	}
	size := hashtable.JoinShape{Rows: int(rows.Rows), Bytes: int(rows.Bytes)}.Size()
	if j.roles(j.build).build == never && size <= room && rows.Bytes <= c.sizes.broadcast {
		c.tables[j] = size
		abort.On(j.forceTable(c.run)) // an empty one, which lets the probe side pass here as it will in tasks
	}
}

func (c *coordinator) dropStages() {
	unused := maps.Clone(c.held)
	for _, f := range c.feeds {
		for _, channel := range f.channels {
			delete(unused, channel.Stage)
		}
	}
	maps.DeleteFunc(c.held, func(stage int, _ bool) bool { return unused[stage] })
	abort.On(c.driver.Drop(slices.Sorted(maps.Keys(unused))))
}

// round is a stage on its way to the engine.
type round struct {
	node     *node
	spec     stageSpec
	stage    cluster.Stage
	tasks    []*taskSpec // nil where there is nothing to do
	machines map[int]int // by task
	reports  []report    // in the order of the tasks
}

// newRound describes a node's stage, as far as that does not depend on its input.
func (c *coordinator) newRound(n *node, purpose purpose) *round {
	r := &round{node: n, machines: map[int]int{}, spec: stageSpec{
		ID: c.started, Node: slices.Index(c.plan.nodes, n), Partitions: c.sizes.partitions, Purpose: purpose,
		BuildLeft: map[int]bool{}, Tables: map[int]load{}, Cuts: map[int][]bound{}, Sinks: map[int]sinkSpec{},
	}}
	suffix := [...]string{toSample: ": sample", toRoute: ": route"}[purpose]
	r.stage = cluster.Stage{ID: c.started, Name: n.name + suffix, Partitions: c.sizes.partitions}
	c.held[c.started] = true
	c.started++
	for i, n := range c.plan.nodes {
		if join, ok := n.op.(*Join); ok {
			r.spec.BuildLeft[i] = join.build == join.Left
		}
	}
	for _, s := range c.plan.stores() {
		r.spec.Commits = append(r.spec.Commits, s.state.Latest().ID)
	}
	for _, in := range destinations(n, purpose) {
		c.aim(r, in)
	}
	return r
}

// destinations lists the inputs that a stage's rows get to.
func destinations(n *node, purpose purpose) []*inlet {
	if purpose == toRoute {
		return n.inlets
	}
	return reach(n, passesNow)
}

// aim tells a stage what it needs to feed an input.
func (c *coordinator) aim(r *round, in *inlet) {
	switch op := in.node.op.(type) {
	case *Write:
		r.spec.Sinks[in.channel()] = c.sinkSpec(op)
	case *Join:
		if in.passes {
			build := c.feedOf(&op.build.inlet)
			r.spec.Tables[slices.Index(c.plan.nodes, in.node)] = build.total()
			r.stage.Broadcast = append(r.stage.Broadcast, build.channels...)
		}
	}
	if f := c.feedOf(in); f.routed {
		r.spec.Cuts[in.channel()] = f.cuts
	}
}

// execute has the tasks run, and takes their reports. Each node has an equal range of ranks to share among its tasks.
func (c *coordinator) execute(r *round) {
	const samplesPerPartition, leastSamples = 64, 4096
	start, ranks := time.Now(), math.MaxUint32/len(c.plan.nodes)
	r.spec.Samples = max(samplesPerPartition*c.sizes.partitions, leastSamples)/len(r.tasks) + samplesPerPartition/4
	r.stage.Common = slices.Concat(c.setup, cluster.PackMessage(cluster.Header{}, r.spec))
	r.stage.Tasks = make([]cluster.Task, len(r.tasks))
	wanted := map[int]bool{}
	for i, t := range r.tasks {
		if t == nil {
			continue
		}
		t.Index, t.Ranks = i, uint32(ranks/len(r.tasks))
		t.Origin, wanted[i] = uint32(c.finished*ranks)+uint32(i)*t.Ranks, true
		r.stage.Tasks[i].Input = cluster.PackMessage(cluster.Header{}, t)
		if machine, ok := r.machines[i]; ok {
			r.stage.Tasks[i].Machine = &machine
		}
	}
	stats := rt.StageStats{Name: r.stage.Name, Tasks: len(wanted)}
	abort.On(c.driver.Run(r.stage, func(block []byte) error {
		report, err := cluster.UnpackMessage[report](block)
		if err == nil && wanted[report.Task] {
			delete(wanted, report.Task)
			r.reports, stats.SpilledBytes = append(r.reports, report), stats.SpilledBytes+report.SpilledBytes
		}
		return err
	}))
	if len(wanted) > 0 {
		abort.On(fmt.Errorf("%s: the cluster has lost the reports of %d tasks", r.stage.Name, len(wanted)))
	}
	slices.SortFunc(r.reports, func(a, b report) int { return a.Task - b.Task })
	stats.Duration = time.Since(start)
	c.totals.Stages, c.totals.SpilledBytes = append(c.totals.Stages, stats), c.totals.SpilledBytes+stats.SpilledBytes
	r.checkOrder()
}
