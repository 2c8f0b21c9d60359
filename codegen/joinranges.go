package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
)

// putRange gives a row of a join's side its low and its high. The first inequality
// holds only if the left row's low is at most the right one's high, and the second
// only if the reverse. One that points the other way has its ranks inverted.
func (op *join) putRange(f *flow, rec *record, input int) {
	ends := [2]jen.Code{jen.Lit(0), jen.Op("^").Uint64().Call(jen.Lit(0))}
	for i, r := range op.node.Ranges {
		e, end := []ir.Expr{r.Left, r.Right}[input], i^input
		v := f.eval(tried(e), "bound")
		ends[end] = storageOf(v.Type).rank(v.Expr.Code())
		if r.LeftBelow != (i == 0) {
			ends[end] = jen.Op("^").Add(ends[end])
		}
		if v.Null == nil {
			continue
		}
		// A null is paired with no row, and a value that fails with all, so that the condition reports it.
		highest := jen.Code(jen.Lit(ir.CanFail(e) == (end == 1)))
		if ir.CanFail(e) && e.Type().Nullable {
			failed := f.eval(isNull(tried(isNull(e))), "failed").Expr
			highest = [2]scalar.Expr{scalar.Not(failed), failed}[end].Code()
		}
		ends[end] = callRow("RankOr", ends[end], v.Null.Code(), highest)
	}
	for end, rank := range ends {
		rec.set("SetWord", op.rangeField+end, rank)
	}
}

// tried gives null where e would fail.
func tried(e ir.Expr) ir.Expr {
	if !ir.CanFail(e) {
		return e
	}
	return &ir.Call{Op: ir.Try, Args: []ir.Expr{e}, Result: e.Type().OrNull(true)}
}

func isNull(e ir.Expr) ir.Expr {
	return &ir.Call{Op: ir.IsNull, Args: []ir.Expr{e}, Result: ir.Type{Kind: ir.Bool}}
}
