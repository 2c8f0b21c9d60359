package passes

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/ir"
)

// derivedAt stands for the place of a term that nobody wrote, and so has no label.
func derivedAt(n ir.Node) ir.Node { return &ir.Filter{NodeInfo: ir.NodeInfo{Pos: n.Info().Pos}} }

// weakened returns a condition on the columns that cannot fail, and is true
// wherever cond is; or nil if it finds none.
func weakened(cond ir.Expr, columns columnSet) ir.Expr {
	if columns.covers(cond) && !ir.Risky(cond) {
		return cond
	}
	call := callOf(cond, ir.And, ir.Or)
	if call == nil {
		return nil
	}
	parts := slices.DeleteFunc([]ir.Expr{weakened(call.Args[0], columns), weakened(call.Args[1], columns)},
		func(e ir.Expr) bool { return e == nil })
	switch {
	case call.Op == ir.And:
		return ir.Conjoin(parts)
	case len(parts) == 2:
		return either(parts[0], parts[1], call.Pos)
	default:
		return nil
	}
}

// narrow gives the side what an "or" over both sides of the join says of it alone.
func (s *joinSide) narrow(term conjunct) {
	if term.implied() || s.columns.covers(term.cond) {
		return
	}
	if cond := weakened(term.cond, s.columns); cond != nil && len(ir.Refs(cond)) > 0 {
		reason := fmt.Sprintf("follows from the condition at line %d, whose every branch asks this much", lineOf(term.from))
		s.terms = append(s.terms, conjunct{cond: cond, from: derivedAt(term.from), reason: reason})
	}
}
