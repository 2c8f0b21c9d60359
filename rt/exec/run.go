package exec

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/rt"
	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/sink"
	"github.com/pipec-dev/pipec/rt/spill"
	"github.com/pipec-dev/pipec/rt/vfs"
)

// Config is what a run may use.
type Config struct {
	Workers int
	// Memory is the limit in bytes. Overhead is the part of it that the process
	// itself takes.
	Memory, Overhead int64

	Files         vfs.FS
	Spill         rt.SpillStorage
	CompressSpill bool

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Log takes what the user should hear of: rows trapped, a run resumed, a
	// warning. It is never nil.
	Log *slog.Logger
	// Progress, if set, is called now and then, never concurrently.
	Progress func(rt.Progress)
	// Budget, if set, is shared with other runs, and stands in for Memory.
	Budget *mem.Budget

	// StateFolder holds checkpoints. If it is empty, the user's own is used.
	StateFolder string
	// Fresh ignores what earlier runs have left. Resume uses it even if the
	// inputs are of a kind that cannot be checked for changes.
	Fresh, Resume bool
	// NoCheckpoints turns off the checkpoints that the planner inserted.
	NoCheckpoints bool

	// Starve leaves operators a few kilobytes, so that a test's small input
	// takes the paths of a huge one.
	Starve bool
}

// run is a plan being run.
type run struct {
	ctx    context.Context
	plan   *Plan
	config Config
	limits limits
	space  spill.Space

	// origin is added to the number of each task, to give its rows their positions.
	origin   uint32
	reserved atomic.Int64 // by sources, for large records

	stages                             []rt.StageStats
	rowsRead, rowsWritten, rowsTrapped atomic.Int64
}

func newRun(ctx context.Context, plan *Plan, config Config) (*run, error) {
	limits, err := claimMemory(ctx, config, plan.widestStage())
	if err != nil {
		return nil, err
	}
	store := &spill.Store{Context: ctx, Storage: config.Spill, Pool: limits.pool, Compress: config.CompressSpill}
	space := spill.Space{Pool: limits.pool, Share: limits.shared, Store: store}
	return &run{ctx: ctx, plan: plan, config: config, limits: limits, space: space}, nil
}

func (r *run) close() {
	for _, output := range r.plan.outputs {
		output.discard()
	}
	r.space.Store.Close()
	r.limits.release()
}

// Run runs the plan, once. Its file sinks change only if it succeeds.
func (p *Plan) Run(ctx context.Context, config Config) (rt.Stats, error) {
	start := time.Now()
	r, err := newRun(ctx, p, config)
	if err != nil {
		return rt.Stats{}, err
	}
	defer r.close()
	err = r.complete(r.finishAll)
	return rt.Stats{
		Duration:     time.Since(start),
		Workers:      r.limits.workers,
		RowsRead:     r.rowsRead.Load(),
		RowsWritten:  r.rowsWritten.Load(),
		RowsTrapped:  r.rowsTrapped.Load(),
		PeakMemory:   int64(r.space.Pool.Peak()),
		SpilledBytes: r.space.Store.Written(),
		Stages:       r.stages,
	}, err
}

// complete finds the inputs, opens the sinks, has produce fill them, and publishes them.
func (r *run) complete(produce func() error) error {
	for _, step := range []func() error{r.resolveSources, r.checkPaths, r.openSinks, produce, r.publish} {
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) resolveSources() error {
	for _, scan := range r.plan.scans {
		if err := scan.resolve(r); err != nil {
			return err
		}
	}
	for _, n := range r.plan.nodes {
		if join, ok := n.op.(*Join); ok {
			join.chooseSide()
		}
	}
	return nil
}

func (r *run) openSinks() error {
	for _, output := range r.plan.outputs {
		if err := output.openTarget(r); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) publish() error {
	changes := make([]sink.Change, len(r.plan.outputs))
	for i, output := range r.plan.outputs {
		var err error
		if changes[i], err = output.prepare(r); err != nil {
			return err
		}
	}
	if err := context.Cause(r.ctx); err != nil {
		return err
	}
	for _, change := range changes {
		if change == nil {
			continue
		}
		if err := change.Publish(); err != nil {
			return err
		}
	}
	return nil
}
