package ir

import (
	"strconv"
	"strings"
)

// Format prints all that generated code depends on besides the source text, a
// node after its inputs. It leaves out estimates, splits and reasons, and
// numbers nodes and columns as it meets them, so equal plans give equal text.
func Format(plan *Plan) string {
	columns := map[ColumnID]int{}
	p := printer(func(column Column) string {
		if columns[column.ID] == 0 {
			columns[column.ID] = len(columns) + 1
		}
		return plainName(column) + "#" + strconv.Itoa(columns[column.ID])
	})
	var b strings.Builder
	names := map[Node]string{}
	for i, n := range plan.Nodes() {
		names[n] = "n" + strconv.Itoa(i+1)
		b.WriteString(names[n] + ": " + p.node(n) + "\n")
		detail := func(name, text string) {
			if text != "" {
				b.WriteString("    " + name + " " + text + "\n")
			}
		}
		detail("from", list(n.Inputs(), func(input *Node) string { return names[*input] }))
		detail("gives", list(n.Columns(), p.typed))
		if label := n.Info().Label; label != "" {
			detail("name", quoteText(label))
		}
		switch n := n.(type) {
		case *Assert:
			detail("shows", list(n.Show, p))
		case *Write:
			detail("writes", list(n.Output, p.typed))
		case *Join:
			detail("with", joinChoices(n))
			detail("left weighs", list(n.LeftWeight, formatTerm))
			detail("right weighs", list(n.RightWeight, formatTerm))
		}
	}
	return b.String()
}

func (p printer) typed(column Column) string { return p(column) + " " + column.Type.String() }

func joinChoices(n *Join) string {
	var choices []string
	if n.Strategy != "" {
		choices = append(choices, "strategy: "+string(n.Strategy))
	}
	if n.Build != "" {
		choices = append(choices, "build: "+string(n.Build))
	}
	if n.Pinned {
		choices = append(choices, "pinned")
	}
	if n.KeepOrder {
		choices = append(choices, "keep order")
	}
	return strings.Join(choices, ", ")
}

func formatTerm(term WeightTerm) string {
	factor := strconv.FormatFloat(term.Factor, 'f', -1, 64)
	if term.Source == nil {
		return factor + " bytes"
	}
	return factor + " * " + quoteName(term.Source.Name)
}
