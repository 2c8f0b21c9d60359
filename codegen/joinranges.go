package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/ir"
)

// putRange gives a row of a join's side its low and its high. The first inequality
// holds only if the left row's low is at most the right one's high, and the second
// only if the reverse. One that points the other way has its ranks inverted.
func (op *join) putRange(f *flow, rec *record, input int) {
	ends := [2]jen.Code{jen.Lit(0), jen.Op("^").Uint64().Call(jen.Lit(0))}
	for i, r := range op.node.Ranges {
		e, end := []ir.Expr{r.Left, r.Right}[input], i^input
		// A value that fails is paired with every row, so that the condition reports it.
		widest := ir.CanFail(e)
		if widest {
			e = &ir.Call{Op: ir.Try, Args: []ir.Expr{e}, Result: e.Type().OrNull(true)}
		}
		v := f.eval(e, "bound")
		ends[end] = storageOf(v.Type).rank(v.Expr.Code())
		if r.LeftBelow != (i == 0) {
			ends[end] = jen.Op("^").Add(ends[end])
		}
		if v.Null != nil {
			ends[end] = callRow("RankOr", ends[end], v.Null.Code(), jen.Lit(widest == (end == 1)))
		}
	}
	for end, rank := range ends {
		rec.set("SetWord", op.rangeField+end, rank)
	}
}
