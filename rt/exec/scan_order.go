package exec

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/rt"
)

// OrderCheck fails a job whose source is not in the order that the plan relies on.
type OrderCheck struct {
	inlet
	idle
	by    string
	spans sequence[span]
	last  []byte // the key of the last row of the tasks so far
	first span   // of the first of them with rows
}

// span is the ends of a task's rows.
type span struct {
	first, last string
	path        string // of the first row; empty if there is none
	line        int64
}

// Locator is a batch that knows where its rows came from.
type Locator interface {
	Locate(row int) (path string, line int64)
}

// AddOrderCheck adds the check of an order, which errors describe as "by" the given text.
func (p *Plan) AddOrderCheck(by string) *OrderCheck {
	c := &OrderCheck{by: by}
	p.addInlet(&c.inlet, p.addNode("check order", c, nil), func(w *Worker) port { return &OrderPort{check: c, worker: w} })
	return c
}

// Port returns the worker's end of the check.
func (c *OrderCheck) Port(w *Worker) *OrderPort { return w.ports[c.id].(*OrderPort) }

func (c *OrderCheck) startStage(*stage) { c.spans.restart() }

func (c *OrderCheck) follow(s span) error {
	if s.path == "" {
		return nil
	}
	if s.first < string(c.last) {
		return c.disorder(s.path, s.line)
	}
	c.first, c.last = cmp.Or(c.first, s), append(c.last[:0], s.last...)
	return nil
}

func (c *OrderCheck) disorder(path string, line int64) error {
	return &rt.DataError{Path: path, Line: line, Reason: fmt.Sprintf(
		"this row is out of order: the job relies on the folder being sorted by %s, as its _index.json said; "+
			"write the folder again, or remove the index and rebuild the job", c.by)}
}

// OrderPort is a worker's end of an OrderCheck.
type OrderPort struct {
	quietPort
	// Key is room in which generated code builds an order key.
	Key []byte

	check  *OrderCheck
	worker *Worker
	span   span
	last   []byte
}

// Add takes the order key of the next row.
func (p *OrderPort) Add(key string, in Locator, row int) error {
	if p.span.path == "" {
		p.span.path, p.span.line = in.Locate(row)
		p.span.first = strings.Clone(key)
	} else if key < string(p.last) {
		return p.check.disorder(in.Locate(row))
	}
	p.last = append(p.last[:0], key...)
	return nil
}

func (p *OrderPort) beginTask() { p.span = span{} }

func (p *OrderPort) endTask() {
	p.span.last = string(p.last)
	p.check.spans.report(p.worker, &p.check.inlet, p.span, p.check.follow)
}
