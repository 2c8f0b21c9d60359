package passes

import (
	"slices"

	"github.com/pipec-dev/pipec/ir"
)

// keepPositions makes the nodes that would deliver rows out of position order
// keep to it, wherever a reader can tell.
func keepPositions(plan *ir.Plan, _ Data) {
	observed := observers(plan)
	transform(plan, func(n ir.Node, _ readers) ir.Node {
		observer := observed[n]
		if observer == nil {
			return n
		}
		switch n := n.(type) {
		case *ir.Join:
			if ir.Positioned(n) {
				n.KeepOrder = true
				note(n, "keeps its rows in order, which line %d depends on", lineOf(observer))
			}
		case *ir.Distinct:
			if ir.Positioned(n) && n.Position == nil {
				return restoreOrder(plan, n, observer)
			}
		}
		return n
	})
}

func restoreOrder(plan *ir.Plan, n *ir.Distinct, observer ir.Node) ir.Node {
	columns := n.Columns()
	position := plan.NewColumn("position", ir.Type{Kind: ir.Int})
	n.Position = &position
	sort := &ir.Sort{
		NodeInfo: ir.NodeInfo{Pos: n.Pos},
		Input:    n,
		Keys:     []ir.SortKey{{Value: &ir.Ref{Column: position}}},
		Limit:    ir.NoLimit,
	}
	note(sort, "puts the distinct rows back in order, which line %d depends on", lineOf(observer))
	return selecting(sort, columns, n.Pos)
}

// observers maps each node whose order affects the job's result to a node that
// depends on that order.
func observers(plan *ir.Plan) map[ir.Node]ir.Node {
	observed := map[ir.Node]ir.Node{}
	for _, n := range slices.Backward(plan.Nodes()) {
		observer := observed[n]
		if observesInput(n) {
			observer = n
		} else if !handsOnOrder(n) {
			continue
		}
		if input := *n.Inputs()[0]; observed[input] == nil {
			observed[input] = observer
		}
	}
	return observed
}

// observesInput reports whether the rows of n, or what it writes, depend on the
// order of its input.
func observesInput(n ir.Node) bool {
	switch n := n.(type) {
	case *ir.Write:
		return true
	case *ir.Sort:
		return n.Limit != ir.NoLimit
	case *ir.Distinct:
		// Rows of one key are alike only if all their columns are keys, and
		// none is a float, which may be 0 in one and -0 in another.
		return slices.ContainsFunc(n.Input.Columns(), func(c ir.Column) bool {
			return c.Type.Kind == ir.Float || !containsExpr(n.Keys, &ir.Ref{Column: c})
		})
	default:
		return false
	}
}

// handsOnOrder reports whether the order of the first input of n shows in its
// own, if only among ties.
func handsOnOrder(n ir.Node) bool {
	switch n := n.(type) {
	case *ir.Scan, *ir.Group, *ir.Merge:
		return false
	case *ir.Join:
		return n.Kind.Filters()
	default:
		return true
	}
}
