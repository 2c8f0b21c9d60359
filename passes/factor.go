package passes

import (
	"slices"

	"github.com/pipec-dev/pipec/ir"
)

// factored splits a condition into terms, and rewrites "a and b or a and c" as
// the two terms a and "b or c", so that a can become a key or move on its own.
// A risky term is not taken out, since those before it may be its guards.
func factored(cond ir.Expr) []ir.Expr {
	var terms []ir.Expr
	for _, term := range ir.Conjuncts(cond) {
		or := callOf(term, ir.Or)
		if or == nil {
			terms = append(terms, term)
			continue
		}
		left, right := factored(or.Args[0]), factored(or.Args[1])
		common := slices.DeleteFunc(slices.Clone(left), func(e ir.Expr) bool { return ir.Risky(e) || !containsExpr(right, e) })
		if len(common) == 0 {
			terms = append(terms, term)
			continue
		}
		terms = append(terms, common...)
		isCommon := func(e ir.Expr) bool { return containsExpr(common, e) }
		a, b := ir.Conjoin(slices.DeleteFunc(left, isCommon)), ir.Conjoin(slices.DeleteFunc(right, isCommon))
		if a != nil && b != nil { // else the common terms alone make one side true
			terms = append(terms, either(a, b, or.Pos))
		}
	}
	return terms
}
