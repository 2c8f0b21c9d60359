package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
)

// aggregate describes an aggregate function. One without a result is not
// supported yet.
type aggregate struct {
	// result gives the type for an argument's type, or false if it takes no such argument.
	result func(arg ir.Type) (ir.Type, bool)
	counts bool // it needs no argument, and is never null
}

var aggregates = map[ir.AggregateFunc]aggregate{
	ir.Count: {counts: true, result: func(ir.Type) (ir.Type, bool) { return intType, true }},
	ir.Sum: {result: func(t ir.Type) (ir.Type, bool) {
		if t.Kind == ir.Decimal {
			t.Precision = ir.MaxPrecision
		}
		return t, t.Kind.Numeric()
	}},
	ir.Avg: {result: func(t ir.Type) (ir.Type, bool) { return floatType, t.Kind.Numeric() }},
	ir.Min: {result: sameType},
	ir.Max: {result: sameType},

	"count_distinct": {}, "any": {}, "first": {}, "last": {}, "median": {},
	"quantile": {}, "stddev": {}, "corr": {}, "string_agg": {},
}

func sameType(t ir.Type) (ir.Type, bool) { return t, true }

// grouping is the state of a group whose braces are being checked.
type grouping struct {
	node  *ir.Group
	input *relation
	item  *dsl.Item            // the one in hand
	known map[string]ir.Column // the aggregates so far, by fingerprint
}

func (c *checker) group(in *relation, s *stage) *relation {
	if s.By == nil && len(blockOf(s.Block)) == 0 {
		c.fail(s.Word, "this group has no keys and no aggregates", "write group by KEY { n = count() }")
	}
	node, out := &ir.Group{NodeInfo: s.info, Input: in.node}, &output{}
	for _, item := range itemsOf(s.By) {
		key := &projection{plan: c.plan}
		fields := c.chosen(key, &scope{rows: in}, item)
		node.Keys = append(node.Keys, key.computed...)
		for _, f := range fields[len(key.computed):] {
			node.Keys = append(node.Keys, ir.Assignment{Column: f.column, Value: &ir.Ref{Column: f.column}})
		}
		c.add(out, item, fields...)
	}
	if out.incomplete {
		abandon()
	}
	g, p := &grouping{node: node, input: in, known: map[string]ir.Column{}}, &projection{plan: c.plan}
	for _, g.item = range blockOf(s.Block) {
		if g.item.Name == nil {
			c.needsName(g.item)
		}
		c.add(out, g.item, c.computed(p, &scope{rows: &out.relation, group: g}, g.item, in.head))
	}
	c.guard(&s.settings, node, 0, ir.Exprs(node))
	if columns := columnsOf(out.fields); !slices.Equal(columns, node.Columns()) {
		return in.narrowed(s.Stage, p.over(node, node.Columns(), columns, s.helper()), out.fields)
	}
	return in.narrowed(s.Stage, node, out.fields)
}

// aggregate checks a call of an aggregate and gives the column that holds its result.
func (c *checker) aggregate(s *scope, call *dsl.Call, def aggregate) ir.Expr {
	name, g := call.Func.Name, s.group
	switch {
	case def.result == nil:
		c.unsupported(call.Func, "the aggregate "+name)
	case s.aggregated:
		c.fail(call, "an aggregate cannot be inside another", "use two group stages, one after the other")
	case g == nil:
		c.fail(call, name+" is an aggregate, and belongs in the braces of a group",
			"compute it first, as in | group by KEY { x = "+c.text(call)+" }, and then use x")
	}
	a := ir.Aggregate{Func: ir.AggregateFunc(name), Pos: posOf(call)}
	result := intType
	if args := c.positional(call.Args); len(args) > 0 || !def.counts {
		if len(args) != 1 {
			c.fail(call, name+" takes one argument", "write "+name+"(x)")
		}
		if _, star := args[0].(*dsl.Star); star && def.counts {
			c.fail(args[0], "count takes no *", "write count()")
		}
		a.Arg = c.typed(c.expr(&scope{rows: g.input, aggregated: true}, args[0]))
		var ok bool
		if result, ok = def.result(a.Arg.Type()); !ok {
			c.fail(args[0], name+" needs a number, not "+article(a.Arg.Type()), toNumber(a.Arg.Type(), c.text(args[0])))
		}
		result.Nullable = !def.counts && (a.Arg.Type().Nullable || len(g.node.Keys) == 0)
	}
	key := name + fingerprint(a.Arg)
	if _, ok := g.known[key]; !ok {
		if g.item.Value == dsl.Expr(call) {
			name = g.item.Name.String()
		}
		a.Column = c.plan.NewColumn(name, result)
		g.known[key], g.node.Aggregates = a.Column, append(g.node.Aggregates, a)
	}
	return &ir.Ref{Column: g.known[key]}
}

// fingerprint is equal for expressions that are the same but for their places.
func fingerprint(e ir.Expr) string {
	var b strings.Builder
	ir.Walk(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Ref:
			fmt.Fprintf(&b, " #%d", e.Column.ID)
		case *ir.ParamRef:
			fmt.Fprintf(&b, " $%q", e.Param.Name)
		case *ir.Const:
			fmt.Fprintf(&b, " %v:%t:%v:%x:%q", e.Of, e.Null, e.Int, e.Float, e.Text)
		case *ir.Call:
			fmt.Fprintf(&b, " %q/%d:%v", e.Op, len(e.Args), e.Result)
			if e.Func != nil {
				fmt.Fprintf(&b, ":%q", e.Func.Name)
			}
		}
	})
	return b.String()
}
