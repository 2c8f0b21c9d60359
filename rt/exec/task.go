package exec

import (
	"context"
	"slices"

	"github.com/pipec-dev/pipec/rt/abort"
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sink"
	"github.com/pipec-dev/pipec/rt/source"
)

// originBits is how many bits of a rank number the pieces or ranges within one Task.
const originBits = 16

// Page is rows on their way from one process to another, or text for a sink.
type Page struct {
	Input     int // numbered alike in every process of a job
	Partition int // of rows that are kept by their hashes
	Data      []byte
}

// Task is a part of one stage, with all that another process needs to run it.
type Task struct {
	Stage int
	// Index orders the task's rows among those of the stage's other tasks.
	Index int
	Split *source.Split
	// Pages are in the order of the tasks that made them.
	Pages []Page
}

// RunTask runs one task on one worker, and gives emit the pages that it makes.
// A page's Data is valid during the call.
func (p *Plan) RunTask(ctx context.Context, config Config, task Task, emit func(Page) error) error {
	config.Workers = 1
	r, err := newRun(ctx, p, config)
	if err != nil {
		return err
	}
	defer r.close()
	r.origin = uint32(task.Index) << originBits
	for _, write := range p.writes {
		write.headed = true
		write.target = sink.Stream(write.spec.Name, writerFunc(func(text []byte) (int, error) {
			return len(text), emit(Page{Input: write.id, Data: text})
		}))
	}
	n := p.nodes[task.Stage]
	return abort.Catch(func() {
		if scan, ok := n.op.(*Scan); ok {
			scan.split = task.Split
			abort.On(scan.resolve(r))
		}
		for _, in := range keepers(n.inlets) {
			in.keeper.load(r, r.pagesFor(in.keeper, task.Pages))
		}
		abort.On(n.op.finish(r))
		for _, in := range keepers(reach(n, passesNow)) {
			in.keeper.export(r, func(partition int, page row.Page) { abort.On(emit(Page{in.id, partition, page.Bytes()})) })
		}
	})
}

// keepers returns an inlet for each different keeper among them.
func keepers(inlets []*inlet) []*inlet {
	var distinct []*inlet
	for _, in := range inlets {
		if in.keeper != nil && !slices.ContainsFunc(distinct, func(other *inlet) bool { return other.keeper == in.keeper }) {
			distinct = append(distinct, in)
		}
	}
	return distinct
}

// pagesFor yields the pages that are meant for a keeper.
func (r *run) pagesFor(k keeper, pages []Page) func(func(row.Page) bool) {
	return func(yield func(row.Page) bool) {
		var block []byte
		defer func() { r.space.Pool.Put(block) }()
		for _, page := range pages {
			if r.plan.inlets[page.Input].keeper == k {
				block = r.space.Pool.Fit(block, len(page.Data))
				if !yield(row.PageOf(block[:copy(block, page.Data)])) {
					return
				}
			}
		}
	}
}
