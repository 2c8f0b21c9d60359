package ir

import (
	"math"
	"slices"
)

// Equal reports whether two expressions always give the same value. It looks
// at their structure only, and not at positions or nullability. A call of a Go
// function that is not pure equals nothing.
func Equal(a, b Expr) bool {
	if a.Type().NotNull() != b.Type().NotNull() {
		return false
	}
	switch a := a.(type) {
	case *Ref:
		b, ok := b.(*Ref)
		return ok && a.Column.ID == b.Column.ID
	case *ParamRef:
		b, ok := b.(*ParamRef)
		return ok && a.Param == b.Param
	case *Const:
		b, ok := b.(*Const)
		return ok && equalConsts(a, b)
	case *Call:
		b, ok := b.(*Call)
		if !ok || a.Op != b.Op {
			return false
		}
		return (a.Func == nil || a.Func.Pure && a.Func.Name == b.Func.Name) && slices.EqualFunc(a.Args, b.Args, Equal)
	default:
		return false
	}
}

func equalConsts(a, b *Const) bool {
	switch {
	case a.Null || b.Null:
		return a.Null == b.Null
	case a.Of.Text():
		return a.Text == b.Text
	case a.Of.Kind == Float:
		return math.Float64bits(a.Float) == math.Float64bits(b.Float)
	default:
		return a.Int.Cmp(b.Int) == 0
	}
}

// Rewrite returns e with each outermost part for which replace gives an
// expression replaced by it. The parts that do not change are shared with e.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	call, ok := e.(*Call)
	if !ok {
		return e
	}
	args := make([]Expr, len(call.Args))
	for i, arg := range call.Args {
		args[i] = Rewrite(arg, replace)
	}
	if slices.Equal(args, call.Args) {
		return e
	}
	changed := *call
	changed.Args = args
	return &changed
}

// Exprs points at the expressions that n evaluates on the rows of its inputs,
// so that a pass can replace them.
func Exprs(n Node) []*Expr {
	var exprs []*Expr
	add := func(e *Expr) {
		if *e != nil {
			exprs = append(exprs, e)
		}
	}
	addKeys := func(keys []SortKey) {
		for i := range keys {
			add(&keys[i].Value)
		}
	}
	addAll := func(values []Expr) {
		for i := range values {
			add(&values[i])
		}
	}
	switch n := n.(type) {
	case *Filter:
		add(&n.Cond)
	case *Assert:
		add(&n.Cond)
	case *Explode:
		add(&n.List)
	case *Project:
		for i := range n.Assignments {
			add(&n.Assignments[i].Value)
		}
	case *Group:
		for i := range n.Keys {
			add(&n.Keys[i].Value)
		}
		for i := range n.Aggregates {
			add(&n.Aggregates[i].Arg)
			add(&n.Aggregates[i].Other)
		}
	case *Window:
		addAll(n.Keys)
		addKeys(n.Order)
		add(&n.Tie)
		for i := range n.Funcs {
			add(&n.Funcs[i].Arg)
			add(&n.Funcs[i].Other)
		}
	case *Distinct:
		addAll(n.Keys)
	case *Sort:
		addKeys(n.Keys)
	case *Exchange:
		addKeys(n.Keys)
	case *Reduce:
		for _, from := range n.From {
			addKeys(from.Keys)
			addAll(from.Values)
		}
	case *StoreAccess:
		addAll(n.Values)
	case *Join:
		for i := range n.Keys {
			add(&n.Keys[i].Left)
			add(&n.Keys[i].Right)
		}
		add(&n.Cond)
	}
	return exprs
}

// Passes reports whether the assignment hands on a column of the input unchanged.
func (a Assignment) Passes() bool {
	ref, ok := a.Value.(*Ref)
	return ok && ref.Column.ID == a.Column.ID
}

// Exprs lists what a Reduce evaluates on the rows of this input.
func (in ReduceInput) Exprs() []Expr { return append(KeyValues(in.Keys), in.Values...) }
