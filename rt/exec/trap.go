package exec

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/rt/row"
)

// causesShown is how many causes an error about max_trapped names.
const causesShown = 3

// TrapSpec describes the trap of one source or stage.
type TrapSpec struct {
	Name     string
	AtSource bool
	// Path is the file, which traps may share.
	Path string
	// Rank orders the traps of a file, and is different for each.
	Rank int
	// Ordered says that rows reach the trap in position order. Otherwise its
	// records are ordered by their text.
	Ordered bool
	// Max, if Limited, is the most rows that it may take.
	Limited bool
	Max     int64
	// CountsWith, if set, is another trap of the same stage.
	CountsWith *Trap
	// Checkpoint is set if a rerun may skip the trap's stage. It keeps the records for that run.
	Checkpoint *CheckpointSpec
}

// Trap takes the records of rows that would otherwise stop the job.
type Trap struct {
	inlet
	spec TrapSpec
	// store returns room for the row that holds a record.
	store func(w *Worker, size int) row.Row
	tasks sequence[tally]
	count *trapCount
}

// trapCount counts the trapped rows of one source or stage.
type trapCount struct {
	// ordered is set if rows are counted in position order, so that the first
	// causes are known as soon as there are too many, and not only at the end.
	ordered  bool
	mu       sync.Mutex
	total    tally
	exceeded atomic.Bool
	written  atomic.Int64
}

// tally is the rows that some tasks have given to a limited trap.
type tally struct {
	rows   int64
	causes []string // the first few
}

func (t *tally) add(other tally, ordered bool) {
	t.rows += other.rows
	if t.causes = append(t.causes, other.causes...); !ordered {
		slices.Sort(t.causes)
	}
	t.causes = t.causes[:min(len(t.causes), causesShown)]
}

// AddTrap adds a trap.
func (p *Plan) AddTrap(spec TrapSpec) *Trap {
	file := p.trapFile(spec.Path)
	t := &Trap{spec: spec, count: &trapCount{ordered: spec.Ordered}}
	if spec.CountsWith != nil {
		t.count = spec.CountsWith.count
		t.count.ordered = false
	}
	var output Input = file.sorted
	t.store = func(w *Worker, size int) row.Row { return file.sorted.Writer(w).Add(size) }
	if spec.Checkpoint != nil {
		spec.Checkpoint.Silent = true
		kept := p.AddCheckpoint(*spec.Checkpoint)
		kept.AddReader(file.replay, file.sorted)
		output, t.store = kept, func(w *Worker, size int) row.Row { return kept.Writer(w).Add(0, size) }
	}
	t.passes, file.traps[spec.Rank] = true, t
	p.addInlet(&t.inlet, p.addNode(t.owner(), t, []Input{output}), func(w *Worker) port { return &TrapPort{trap: t, worker: w} })
	return t
}

func (t *Trap) owner() string {
	if t.spec.AtSource {
		return "source " + t.spec.Name
	}
	return t.spec.Name
}

// Port returns the worker's end of the trap.
func (t *Trap) Port(w *Worker) *TrapPort { return w.ports[t.id].(*TrapPort) }

func (t *Trap) startStage(*stage) { t.tasks.restart() }

func (t *Trap) addTask(task tally) error {
	c := t.count
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total.add(task, c.ordered)
	if c.exceeded.Store(c.total.rows > t.spec.Max); c.ordered {
		return t.checkCount()
	}
	return nil
}

func (t *Trap) finish(*run) error { return t.checkCount() }

func (t *Trap) checkCount() error {
	if !t.count.exceeded.Load() {
		return nil
	}
	causes := t.count.total.causes
	causes = causes[:min(int64(len(causes)), t.spec.Max+1)]
	return fmt.Errorf("%s has more bad rows than max_trapped: %d allows, starting with:\n  %s",
		t.owner(), t.spec.Max, strings.Join(causes, "\n  "))
}

// TrapPort is a worker's end of a Trap.
type TrapPort struct {
	quietPort
	trap   *Trap
	worker *Worker
	task   tally
	key    []byte
}

// Name is the name of the trap's source or stage.
func (p *TrapPort) Name() string { return p.trap.spec.Name }

// AtSource reports whether the trap is a source's.
func (p *TrapPort) AtSource() bool { return p.trap.spec.AtSource }

// CountRead counts a record that was read but is no row of its batch.
func (p *TrapPort) CountRead() { p.worker.stage.run.rowsRead.Add(1) }

// Add takes the line that records a row, and why the row was trapped.
func (p *TrapPort) Add(line []byte, cause error) {
	spec := &p.trap.spec
	if spec.Limited {
		p.task.add(tally{1, []string{cause.Error()}}, p.trap.count.ordered)
		if p.task.rows > spec.Max || p.trap.count.exceeded.Load() {
			return // the file will not be written
		}
	}
	var position int64
	if spec.Ordered {
		position = p.worker.Position()
	}
	p.key = appendTrapKey(p.key[:0], spec.Rank, position, line)
	p.trap.store(p.worker, trapKeyAt+len(p.key)).SetString(trapKeyField, trapKeyAt, row.Text(p.key))
}

func (p *TrapPort) endTask() {
	if t := p.trap; t.spec.Limited {
		t.tasks.report(p.worker, &t.inlet, p.task, t.addTask)
		p.task = tally{}
	}
}
