package passes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/ir"
)

func movedBefore(stage string, n ir.Node) string {
	return fmt.Sprintf("moved before the %s at line %d, so that fewer rows reach it", stage, lineOf(n))
}

// joinSide is one input of a join, and the terms that go to it.
type joinSide struct {
	input   *ir.Node
	columns columnSet
	key     func(ir.JoinKey) ir.Expr
	// padded: the join gives nulls for this side, which a filter under it would
	// not see. needsMatch: a row of this side counts only if it has a match.
	padded, needsMatch bool
	terms              []conjunct
}

func sidesOf(n *ir.Join) (left, right *joinSide) {
	left = &joinSide{
		input: &n.Left, columns: setOf(n.Left.Columns()), key: func(k ir.JoinKey) ir.Expr { return k.Left },
		padded: n.Kind.PadsLeft(), needsMatch: !n.Kind.PadsRight() && n.Kind != ir.Anti,
	}
	right = &joinSide{
		input: &n.Right, columns: setOf(n.Right.Columns()), key: func(k ir.JoinKey) ir.Expr { return k.Right },
		padded: n.Kind.PadsRight(), needsMatch: !n.Kind.PadsLeft(),
	}
	return left, right
}

// intoJoin moves terms, and parts of the join's own condition, into its keys
// and inputs. Whatever can fail stays: an input has rows that find no match,
// and a key is evaluated on all of them.
func (p *pusher) intoJoin(n *ir.Join, terms []conjunct) ir.Node {
	dropPadding(n, terms)
	left, right := sidesOf(n)
	send := func(to *joinSide, term conjunct) {
		term.reason, term.spare = movedBefore("join", n), false
		to.terms = append(to.terms, term)
	}

	own := conjunctsOf(n.Cond, n)
	n.Cond = nil
	for _, term := range own {
		switch {
		case !term.canFail() && left.needsMatch && left.columns.covers(term.cond):
			send(left, term)
		case !term.canFail() && right.needsMatch && right.columns.covers(term.cond):
			send(right, term)
		default:
			addCondition(n, term.cond)
			for _, side := range []*joinSide{left, right} {
				if side.needsMatch {
					side.narrow(term)
				}
			}
		}
	}

	var above []conjunct
	for _, term := range terms {
		if !left.padded {
			left.narrow(term)
		}
		if !right.padded && !n.Kind.Filters() {
			right.narrow(term)
		}
		switch {
		case term.canFail():
			above = append(above, term)
		case !left.padded && left.columns.covers(term.cond):
			send(left, term)
		case !right.padded && !n.Kind.Filters() && right.columns.covers(term.cond):
			send(right, term)
		case n.Kind == ir.Inner && !term.implied() && !term.spare && adoptLabel(n, term.from):
			addCondition(n, term.cond)
			note(n, "also matches on %s, from line %d", ir.FormatExpr(term.cond), lineOf(term.from))
		default:
			above = append(above, term)
		}
	}

	p.carry(n, left, right)
	p.carry(n, right, left)
	for _, side := range []*joinSide{left, right} {
		for _, key := range n.Keys {
			if side.needsMatch && !key.NullsMatch && side.key(key).Type().Nullable {
				side.terms = append(side.terms, conjunct{cond: isNotNull(side.key(key))})
			}
		}
		*side.input = p.push(*side.input, side.terms)
	}
	return filtered(n, above)
}

// adoptLabel gives the join the label of a stage that it takes in, and reports
// false if it has another.
func adoptLabel(n *ir.Join, from ir.Node) bool {
	label := from.Info().Label
	n.Label = cmp.Or(n.Label, label)
	return label == "" || label == n.Label
}

// addCondition makes cond a key of the join if it equates the two sides and
// cannot fail, and otherwise the last term of its further condition.
func addCondition(n *ir.Join, cond ir.Expr) {
	if eq := callOf(cond, ir.Eq, ir.Is); eq != nil && !ir.Risky(eq) {
		left, right := setOf(n.Left.Columns()), setOf(n.Right.Columns())
		a, b := eq.Args[0], eq.Args[1]
		if !left.covers(a) {
			a, b = b, a
		}
		if left.covers(a) && right.covers(b) && len(ir.Refs(a)) > 0 && len(ir.Refs(b)) > 0 {
			n.Keys = append(n.Keys, ir.JoinKey{Left: a, Right: b, NullsMatch: eq.Op == ir.Is})
			return
		}
	}
	n.Cond = ir.Conjoin(append(ir.Conjuncts(n.Cond), cond))
}

// carry copies what is known of one side's keys to the other side's. That is
// illegal when the other side's rows count even without a match, and for
// anything but a comparison with constants, which is the same for equal keys.
func (p *pusher) carry(n *ir.Join, from, to *joinSide) {
	if !to.needsMatch {
		return
	}
	present := p.holding(to)
	for _, fact := range p.holding(from) {
		call := comparison(fact)
		if call == nil || ir.Risky(call) {
			continue
		}
		for _, key := range n.Keys {
			copied := withSubject(call, from.key(key), to.key(key))
			if copied == nil || ir.Risky(copied) || containsExpr(present, copied) {
				continue
			}
			present = append(present, copied)
			reason := fmt.Sprintf("follows from %s and the keys of the join at line %d", ir.FormatExpr(fact), lineOf(n))
			to.terms = append(to.terms, conjunct{cond: copied, from: n, reason: reason})
		}
	}
}

// withSubject returns a comparison of old with constants as one of subject
// with them, or nil if it is no such comparison.
func withSubject(call *ir.Call, old, subject ir.Expr) ir.Expr {
	at := slices.IndexFunc(call.Args, func(arg ir.Expr) bool { return ir.Equal(arg, old) })
	if at < 0 || len(ir.Refs(slices.Delete(slices.Clone(call.Args), at, at+1)...)) > 0 {
		return nil
	}
	copied := *call
	copied.Args = slices.Clone(call.Args)
	copied.Args[at] = subject
	if call.Op != ir.Is && call.Op != ir.IsNull {
		copied.Result = call.Result.OrNull(subject.Type().Nullable)
	}
	return &copied
}

// holding lists conditions that will be true of every row of the side.
func (p *pusher) holding(side *joinSide) []ir.Expr {
	var conds []ir.Expr
	for _, term := range side.terms {
		if !term.implied() {
			conds = append(conds, term.cond)
		}
	}
	return append(conds, p.holdingAt(*side.input)...)
}

// holdingAt may also list conditions on columns that n no longer gives, which
// match none of the keys above it.
func (p *pusher) holdingAt(n ir.Node) []ir.Expr {
	if p.readers.shared(n) {
		return nil
	}
	switch n := n.(type) {
	case *ir.Filter:
		return append(p.holdingAt(n.Input), ir.Conjuncts(n.Cond)...)
	case *ir.Project, *ir.Sort, *ir.Distinct, *ir.Assert, *ir.Explode:
		return p.holdingAt(*n.Inputs()[0])
	case *ir.Join:
		var conds []ir.Expr
		if !n.Kind.PadsLeft() {
			conds = p.holdingAt(n.Left)
		}
		if !n.Kind.PadsRight() {
			conds = append(conds, p.holdingAt(n.Right)...)
		}
		return conds
	default:
		return nil
	}
}
