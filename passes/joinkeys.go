package passes

import (
	"slices"

	"github.com/pipec-dev/pipec/ir"
)

// computeJoinKeys computes a key before its join if it reads a column that
// nothing else does, which can then be pruned rather than stored beside the key.
func computeJoinKeys(plan *ir.Plan, _ Data) {
	used := usageOf(plan)
	transform(plan, func(n ir.Node, _ readers) ir.Node {
		join, ok := n.(*ir.Join)
		if !ok {
			return n
		}
		columns, stored := join.Columns(), setOf(ir.Refs(join.Cond))
		stored.add(used.given[n].within(columns))
		var left, right []*ir.Expr
		for i := range join.Keys {
			left, right = append(left, &join.Keys[i].Left), append(right, &join.Keys[i].Right)
		}
		computeKeys(plan, &join.Left, left, stored, join.Pos)
		computeKeys(plan, &join.Right, right, stored, join.Pos)
		if sameColumns(columns, join.Columns()) {
			return n
		}
		return selecting(join, columns, join.Pos)
	})
}

func computeKeys(plan *ir.Plan, input *ir.Node, keys []*ir.Expr, stored columnSet, pos ir.Pos) {
	for _, key := range keys {
		if isRef(*key) {
			stored.add(ir.Refs(*key))
		}
	}
	before := selecting(*input, (*input).Columns(), pos)
	for _, key := range keys {
		read := ir.Refs(*key)
		if at := slices.IndexFunc(read, func(c ir.Column) bool { return !stored[c.ID] }); at >= 0 {
			column := plan.NewColumn(read[at].Name+"_key", (*key).Type())
			before.Assignments = append(before.Assignments, ir.Assignment{Column: column, Value: *key})
			*key, *input = &ir.Ref{Column: column}, before
		}
	}
}
