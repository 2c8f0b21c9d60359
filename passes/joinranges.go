package passes

import (
	"slices"

	"github.com/pipec-dev/pipec/ir"
)

// indexRanges picks up to two inequalities between a join's sides, by which it
// finds a row's partners among those of its key without trying every one. It
// leaves alone a join whose keys are known to have few rows.
func indexRanges(plan *ir.Plan, data Data) {
	e := newEstimator(data)
	for _, n := range plan.Nodes() {
		join, ok := n.(*ir.Join)
		if !ok {
			continue
		}
		ranges := rangesOf(join)
		if len(ranges) == 0 || e.hasSmallKeys(join) {
			continue
		}
		// Two bounds on one value narrow it most.
		if i := slices.IndexFunc(ranges[1:], func(r ir.JoinRange) bool {
			return ir.Equal(r.Left, ranges[0].Left) || ir.Equal(r.Right, ranges[0].Right)
		}); i > 0 {
			ranges[1] = ranges[1+i]
		}
		join.Ranges = ranges[:min(len(ranges), 2)]
		note(join, "searches an index for the rows that can meet its inequalities")
	}
}

func rangesOf(join *ir.Join) (ranges []ir.JoinRange) {
	left, right := setOf(join.Left.Columns()), setOf(join.Right.Columns())
	for _, part := range ir.Conjuncts(join.Cond) {
		call := callOf(part, ir.Lt, ir.Le, ir.Gt, ir.Ge)
		if call == nil || ir.CallsGo(call) || left.covers(call) || right.covers(call) {
			continue
		}
		r := ir.JoinRange{Left: call.Args[0], Right: call.Args[1], LeftBelow: call.Op == ir.Lt || call.Op == ir.Le}
		if !left.covers(r.Left) {
			r = ir.JoinRange{Left: r.Right, Right: r.Left, LeftBelow: !r.LeftBelow}
		}
		a, b := r.Left.Type(), r.Right.Type()
		if left.covers(r.Left) && right.covers(r.Right) && a.Kind == b.Kind && a.Scale == b.Scale {
			ranges = append(ranges, r)
		}
	}
	return ranges
}
