package exec

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/rt/abort"
	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sorter"
)

// Distribute runs the plan without touching a row's values: it cuts each stage
// into about the given number of tasks, has execute run them through RunTask,
// routes their pages, which it holds in memory, and publishes the sinks.
func (p *Plan) Distribute(ctx context.Context, config Config, parts int, execute func(Task) ([]Page, error)) error {
	if slices.ContainsFunc(p.outputs, func(o output) bool { _, is := o.(tableOutput); return is }) {
		return errors.New("a job that writes a table cannot be cut into tasks")
	}
	for _, n := range p.nodes {
		switch n.op.(type) {
		case *Lookup, *Put, *StoreChanges:
			return errors.New("a job with a store cannot be cut into tasks")
		}
	}
	r, err := newRun(ctx, p, config)
	if err != nil {
		return err
	}
	defer r.close()
	waiting := map[*node][]Page{}
	return r.complete(func() error {
		return abort.Catch(func() {
			for _, n := range p.ordered() {
				for i, task := range r.tasksOf(n, waiting[n], parts) {
					task.Stage, task.Index = slices.Index(p.nodes, n), i
					pages, err := execute(task)
					abort.On(err)
					r.deliver(pages, waiting)
				}
				delete(waiting, n)
			}
		})
	})
}

func (r *run) deliver(pages []Page, waiting map[*node][]Page) {
	for _, page := range pages {
		to := r.plan.inlets[page.Input].node
		if write, ok := to.op.(*Write); ok {
			_, err := write.write(page.Data)
			abort.On(err)
		} else {
			waiting[to] = append(waiting[to], page)
		}
	}
}

func (r *run) tasksOf(n *node, pages []Page, parts int) []Task {
	if scan, ok := n.op.(*Scan); ok {
		return r.splitTasks(scan, parts)
	}
	if group, ok := n.op.(*Group); ok && group.spec.EmptyFields > 0 {
		return []Task{{Pages: pages}}
	}
	switch kept := n.inlets[0].keeper.(type) {
	case *partitions:
		tasks := make([]Task, parts)
		for _, page := range pages {
			task := &tasks[page.Partition*parts/exchange.First().Partitions()]
			task.Pages = append(task.Pages, page)
		}
		return tasks
	case *sortedRuns:
		if kept.limit != sorter.NoLimit {
			parts = 1
		}
		return r.rangeTasks(kept, pages, parts)
	default:
		return nil
	}
}

func (r *run) splitTasks(scan *Scan, parts int) []Task {
	if scan.splits == nil {
		return []Task{{}}
	}
	splits, err := scan.splits(r.ctx, scan.extent.Bytes/int64(parts)+1)
	abort.On(err)
	tasks := make([]Task, len(splits))
	for i := range splits {
		tasks[i].Split = &splits[i]
	}
	return tasks
}

// rangeTasks cuts sorted pages at bounds that it samples from their middles.
func (r *run) rangeTasks(kept keeper, pages []Page, parts int) []Task {
	var sample []sorter.Bound
	for page := range r.pagesFor(kept, pages) {
		rows := page.Take(make([]row.Row, 0, row.BatchRows))
		middle := sorter.BoundOf(rows[len(rows)/2])
		sample = append(sample, sorter.Bound{Key: strings.Clone(middle.Key), Tag: middle.Tag})
	}
	ranges := sorter.Cut(sample, parts)
	tasks := make([]Task, len(ranges))
	for page := range r.pagesFor(kept, pages) {
		for i, within := range ranges {
			part := row.Page{Start: page.Start, End: page.Start}
			for part.End < page.End && (within.To == nil || sorter.BoundOf(part.End).Compare(*within.To) < 0) {
				part.End = part.End.Next()
			}
			if page.Start = part.End; part.Size() > 0 {
				tasks[i].Pages = append(tasks[i].Pages, Page{Input: pages[0].Input, Data: slices.Clone(part.Bytes())})
			}
		}
	}
	return tasks
}
