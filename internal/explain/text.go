// Package explain shows a plan, and the reasons for it, to people.
package explain

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/ir"
)

// Text writes the plan as a tree for each of its roots. Rows flow upwards, and
// a node that several others read is shown once.
func Text(w io.Writer, plan *ir.Plan) error {
	t := tree{uses: plan.Uses(), marks: map[ir.Node]int{}, lines: []line{{"line", "rows", "plan"}}}
	for i, root := range plan.Roots {
		if i > 0 {
			t.lines = append(t.lines, line{})
		}
		t.node(root, "", "")
	}
	var placeWidth, rowsWidth int
	for _, l := range t.lines {
		placeWidth, rowsWidth = max(placeWidth, len(l.place)), max(rowsWidth, len(l.rows))
	}
	var b strings.Builder
	for _, l := range t.lines {
		b.WriteString(strings.TrimRight(fmt.Sprintf("%*s  %*s  %s", placeWidth, l.place, rowsWidth, l.rows, l.text), " "))
		b.WriteByte('\n')
	}
	_, err := io.WriteString(w, b.String())
	return err
}

type line struct{ place, rows, text string }

type tree struct {
	uses  map[ir.Node][]ir.Use
	marks map[ir.Node]int // of the shared nodes shown so far
	lines []line
}

// node adds n after the prefix first, and what lies under it after rest. Only
// a node with several inputs indents them, so that a long pipeline stays narrow.
func (t *tree) node(n ir.Node, first, rest string) {
	head := line{rows: rows(n.Info().Estimate), text: ir.Describe(n)}
	if at := n.Info().Pos.Line; at > 0 {
		head.place = strconv.Itoa(at)
	}
	if mark, shown := t.marks[n]; shown {
		head.text = fmt.Sprintf("%sthe rows of [%d], above", first, mark)
		t.lines = append(t.lines, head)
		return
	}
	if options := ir.FormatOptions(n); options != "" {
		head.text += " with (" + options + ")"
	}
	notes := details(n)
	if readers := len(t.uses[n]); readers > 1 {
		t.marks[n] = len(t.marks) + 1
		head.text = fmt.Sprintf("[%d] %s", t.marks[n], head.text)
		notes = append(notes, fmt.Sprintf("* runs once for its %d readers", readers))
	}
	head.text = first + head.text
	t.lines = append(t.lines, head)

	inputs := n.Inputs()
	rail := "│   "
	if len(inputs) == 0 {
		rail = "    "
	}
	for _, note := range notes {
		t.lines = append(t.lines, line{text: rest + rail + note})
	}
	for i, input := range inputs {
		switch {
		case len(inputs) == 1:
			t.node(*input, rest, rest)
		case i < len(inputs)-1:
			t.node(*input, rest+"├─ ", rest+"│  ")
		default:
			t.node(*input, rest+"└─ ", rest+"   ")
		}
	}
}

func rows(e ir.Estimate) string {
	if !e.Known {
		return "?"
	}
	return ir.FormatRows(e.Rows)
}

func details(n ir.Node) []string {
	var notes []string
	columns := n.Columns()
	if write, ok := n.(*ir.Write); ok {
		columns = write.Output
	}
	texts := make([]string, len(columns))
	for i, column := range columns {
		texts[i] = ir.FormatExpr(&ir.Ref{Column: column}) + " " + column.Type.String()
	}
	if len(texts) == 0 {
		texts = []string{"none"}
	}
	notes = append(notes, "columns: "+strings.Join(texts, ", "))
	if order := ir.Arrival(n); len(order) > 0 {
		notes = append(notes, "order: "+ir.FormatOrder(order))
	}
	if p := ir.Partitioned(n); p.Method != "" {
		keys := make([]string, len(p.Keys))
		for i, key := range p.Keys {
			keys[i] = ir.FormatExpr(key)
		}
		notes = append(notes, fmt.Sprintf("partitions: by %s of %s", p.Method, strings.Join(keys, ", ")))
	}
	for _, reason := range n.Info().Reasons {
		notes = append(notes, "* "+reason)
	}
	return notes
}
