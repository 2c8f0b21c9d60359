package exec

import (
	"github.com/pipec-dev/pipec/rt/abort"
	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/row"
)

// Cluster is a worker's end of a group whose equal keys arrive next to each
// other. A group that starts and ends inside a task is complete, and goes
// straight to the kernel. A task's first and last may continue in its
// neighbours, and are kept to be combined. A kernel uses it as it does a
// hashtable.Groups.
type Cluster struct {
	// current is the row of the latest key, or zero at the start of a task.
	current row.Row

	group  *Group
	worker *Worker
	edges  *exchange.Writer
	// block holds the complete rows, then current.
	block    []byte
	complete []row.Row
	used     int  // by the complete rows
	atEdge   bool // current is the task's first
}

func (g *Group) openCluster(w *Worker) port {
	r := w.stage.run
	return &Cluster{
		group: g, worker: w, edges: r.newPartitionWriter(r.limits.port / 4),
		block: r.space.Pool.Get(r.limits.batch), complete: make([]row.Row, 0, row.BatchRows),
	}
}

// Cluster returns the worker's end of a Clustered group.
func (g *Group) Cluster(w *Worker) *Cluster { return w.ports[g.id].(*Cluster) }

// Find returns the only row that may have the key: the latest, if there is one.
func (c *Cluster) Find(uint64) row.Row { return c.current }

// Next returns no further candidate.
func (*Cluster) Next(uint64) row.Row { return 0 }

// Insert ends the current group, and adds a row for the next.
func (c *Cluster) Insert(hash uint64, size int) row.Row {
	size = row.Padded(size)
	switch {
	case c.current == 0:
		c.atEdge = true
	case c.atEdge:
		c.edges.Copy(c.current)
		c.atEdge = false
	default:
		c.complete, c.used = append(c.complete, c.current), c.used+c.current.Size()
	}
	if c.current = 0; c.used+size > len(c.block) || len(c.complete) == cap(c.complete) {
		c.makeRoom(size)
	}
	c.current = row.At(c.block) + row.Row(c.used)
	c.current.Init(hash, size)
	return c.current
}

// SetString is as for hashtable.Groups.
func (c *Cluster) SetString(r row.Row, i int, s string) row.Row { return r.SetGrowing(i, s, c.enlarge) }

func (c *Cluster) enlarge(_ row.Row, size int) row.Row {
	if c.used+size > len(c.block) {
		c.makeRoom(size)
	}
	c.current.Init(c.current.Hash(), size)
	return c.current
}

// makeRoom moves current to the start of a block of at least size bytes.
func (c *Cluster) makeRoom(size int) {
	abort.On(row.CheckSize(size))
	c.flush()
	pool, old := c.worker.stage.run.space.Pool, c.block
	if size > len(old) {
		c.block = pool.Get(size)
		defer pool.Put(old)
	}
	if c.current != 0 {
		copy(c.block, c.current.Bytes())
		c.current = row.At(c.block)
	}
}

func (c *Cluster) flush() {
	rows := c.complete
	if c.complete, c.used = rows[:0], 0; len(rows) > 0 {
		c.worker.check(c.group.kernel(c.worker, rows))
	}
}

func (c *Cluster) beginTask() {}

func (c *Cluster) endTask() {
	if c.current != 0 {
		c.edges.Copy(c.current)
		c.current = 0
	}
	c.flush()
}

func (c *Cluster) close() {
	c.worker.stage.run.space.Pool.Put(c.block)
	c.group.kept.keep(c.edges)
}
