package scalar

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/ir"
)

// branch is one alternative of a choice.
type branch struct {
	setup *Block // what cond needs
	cond  Expr
	body  *Block // what value needs
	value Value
}

func (c *site) branch(setup *Block, cond Expr, e ir.Expr) branch {
	body := c.block.Nested()
	return branch{setup, cond, body, c.eval(body, e, "")}
}

func conditional(c *site) Value {
	var branches []branch
	setup := c.block
	for args := c.Args; len(args) > 1; args = args[2:] {
		branches = append(branches, c.branch(setup, c.Test(setup, args[0]), args[1]))
		setup = c.block.Nested()
	}
	return c.choose(append(branches, c.branch(setup, trueExpr, c.Args[len(c.Args)-1])))
}

func coalesce(c *site) Value {
	first := c.arg(0)
	if first.Null == nil {
		return Value{Type: c.Result, Expr: first.Expr}
	}
	return c.choose([]branch{
		c.branch(c.block, *first.Null, c.Args[1]),
		{c.block.Nested(), trueExpr, c.block.Nested(), Value{Expr: first.Expr}},
	})
}

// choose gives the value of the first branch whose condition holds. The first
// branch's setup is the site's own block, and the last has no condition.
func (c *site) choose(branches []branch) Value {
	result, null := c.block.declare(c.hint, GoType(c.Result)), falseExpr
	if slices.ContainsFunc(branches, func(b branch) bool { return b.value.Null != nil }) {
		null = c.block.declare(c.hint+" null", jen.Bool())
	}
	for _, b := range branches {
		if !b.value.null().same(trueExpr) {
			b.body.assign(result, b.value.Expr)
		}
		if b.value.Null != nil {
			b.body.assign(null, *b.value.Null)
		}
	}
	result.lasting = !slices.ContainsFunc(branches, func(b branch) bool { return !b.value.Expr.lasts() })
	last := len(branches) - 1
	otherwise := jen.Block(branches[last].body.Code()...)
	for i, b := range slices.Backward(branches[:last]) {
		otherwise = jen.If(b.cond.code).Block(b.body.Code()...).Else().Add(otherwise)
		if i > 0 && !b.setup.empty() {
			b.setup.Add(otherwise)
			otherwise = jen.Block(b.setup.Code()...)
		}
	}
	c.block.Add(otherwise)
	return newValue(c.Result, result, null)
}

// try runs its argument in a switch that a failure breaks out of. No other
// operation may therefore fail inside a switch or a loop of its own.
func try(c *site) Value {
	if !ir.CanFail(c.Args[0]) {
		v := c.eval(c.block, c.Args[0], c.hint)
		return newValue(c.Result, v.Expr, v.null())
	}
	inner, body := c.Scope, c.block.Nested()
	inner.Fail = func(jen.Code) []jen.Code { return []jen.Code{jen.Break()} }
	result, null := c.block.declare(c.hint, GoType(c.Result)), c.block.define(c.hint+" null", trueExpr)
	v := inner.eval(body, c.Args[0], "")
	body.assign(result, v.Expr)
	body.assign(null, v.null())
	result.lasting = v.Expr.lasts()
	c.block.Add(jen.Switch().Block(jen.Default().Block(body.Code()...)))
	return newValue(c.Result, result, null)
}
