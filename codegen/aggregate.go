package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
)

// state is a running count, sum, minimum or maximum in a group's row. Its
// fields start at zero. Aggregates share states: avg(x) is sum(x) over count(x).
type state struct {
	kind  ir.AggregateFunc
	arg   ir.Expr // nil for a count of all rows
	field int
	count *state // of a minimum or maximum: zero while it has no value
}

type states struct {
	layout *layout
	list   []*state
}

func (ss *states) state(kind ir.AggregateFunc, arg ir.Expr) *state {
	if kind == ir.Count && arg != nil && !arg.Type().Nullable {
		arg = nil
	}
	for _, s := range ss.list {
		if s.kind == kind && (s.arg == nil) == (arg == nil) && (arg == nil || ir.Equal(s.arg, arg)) {
			return s
		}
	}
	s := &state{kind: kind, arg: arg}
	if kind == ir.Min || kind == ir.Max {
		s.count = ss.state(ir.Count, arg)
	}
	s.field = ss.layout.take(s.fields())
	ss.list = append(ss.list, s)
	return s
}

func (s *state) fields() int {
	switch {
	case s.kind == ir.Count:
		return 1
	case s.kind == ir.Sum && s.arg.Type().Kind != ir.Float:
		return storageOf(s.arg.Type()).fields + 1 // so that no order of adding overflows
	case s.arg.Type().Text():
		return 2 // the string, and the room that it has
	default:
		return storageOf(s.arg.Type()).fields
	}
}

func (s *state) slot() slot {
	if s.kind == ir.Count {
		return slot{of: ir.Type{Kind: ir.Int}, field: s.field}
	}
	return slot{of: s.arg.Type(), field: s.field}
}

// exactSum points at a sum of ints or decimals.
func (s *state) exactSum(r jen.Code) *jen.Statement {
	if s.arg.Type().Wide() {
		return fieldOf(jen.Qual(valuePath, "Sum192"), r, s.field)
	}
	return fieldOf(jen.Qual(valuePath, "Sum128"), r, s.field)
}

// empty tests whether a count is zero.
func (s *state) empty(r jen.Code) scalar.Expr {
	return scalar.Compare(ir.Eq, s.slot().load(r), scalar.Value{Type: ir.Type{Kind: ir.Int}, Expr: scalar.Atom(jen.Lit(0))})
}

// require adds the states that an aggregate needs, and returns how to read its result.
func (ss *states) require(a ir.Aggregate) func(f *flow, r jen.Code) scalar.Value {
	var count *state
	if a.Column.Type.Nullable || a.Func == ir.Avg {
		count = ss.state(ir.Count, a.Arg)
	}
	kind := a.Func
	if kind == ir.Avg {
		kind = ir.Sum
	}
	s := ss.state(kind, a.Arg)
	return func(f *flow, r jen.Code) scalar.Value {
		v := scalar.Value{Type: a.Column.Type, Expr: scalar.Atom(s.result(f, a, r, count))}
		if a.Column.Type.Nullable {
			empty := count.empty(r)
			v.Null = &empty
		}
		return v
	}
}

func (s *state) result(f *flow, a ir.Aggregate, r jen.Code, count *state) jen.Code {
	exact := s.kind == ir.Sum && s.arg.Type().Kind != ir.Float
	switch {
	case a.Func == ir.Avg && exact:
		return s.exactSum(r).Dot("Mean").Call(jen.Lit(s.arg.Type().Scale), count.slot().get(r))
	case a.Func == ir.Avg:
		return jen.Id(f.define(a.Column.Name, s.slot().get(r).Op("/").Float64().Call(count.slot().get(r))))
	case !exact:
		return s.slot().get(r)
	case a.Column.Type.Kind == ir.Decimal && !s.arg.Type().Wide():
		return s.exactSum(r).Dot("Int128").Call()
	}
	method := "Int128"
	if a.Column.Type.Kind == ir.Int {
		method = "Int64"
	}
	sum, ok := jen.Id(f.block.Name(a.Column.Name)), jen.Id(f.block.OK())
	f.add(jen.List(sum, ok).Op(":=").Add(s.exactSum(r).Dot(method).Call()))
	f.failIf(jen.Op("!").Add(ok), a.Pos, jen.Lit("sum("+ir.FormatExpr(a.Arg)+") overflows "+a.Column.Type.NotNull().String()))
	return sum
}

// evaluate computes each state's argument, before the row is touched.
func (ss *states) evaluate(f *flow) map[*state]scalar.Value {
	args := map[*state]scalar.Value{}
	for i, s := range ss.list {
		if s.arg == nil {
			continue
		}
		same := func(earlier *state) bool { return earlier.arg != nil && ir.Equal(earlier.arg, s.arg) }
		if earlier := slices.IndexFunc(ss.list[:i], same); earlier >= 0 {
			args[s] = args[ss.list[earlier]]
		} else {
			args[s] = f.eval(s.arg, "")
		}
	}
	return args
}

// countsLast yields counts after the minimums and maximums that consult them.
func (ss *states) countsLast(yield func(*state) bool) {
	for _, counts := range []bool{false, true} {
		for _, s := range ss.list {
			if (s.kind == ir.Count) == counts && !yield(s) {
				return
			}
		}
	}
}

// update adds the current row to the group's row r.
func (ss *states) update(f *flow, table, r jen.Code, args map[*state]scalar.Value) {
	for s := range ss.countsLast {
		v := args[s]
		var statement jen.Code
		switch {
		case s.kind == ir.Count:
			statement = s.add(r, jen.Lit(1))
		case s.kind != ir.Sum:
			statement = s.improve(table, r, v)
		case v.Type.Kind == ir.Float:
			statement = s.add(r, v.Expr.Code())
		default:
			statement = s.exactSum(r).Dot("Add").Call(v.Expr.Code())
		}
		if v.Null != nil {
			statement = jen.If(scalar.Not(*v.Null).Code()).Block(statement)
		}
		f.add(statement)
	}
}

// combine adds one of a group's rows to another.
func (ss *states) combine(f *flow, table, into, from jen.Code) {
	for s := range ss.countsLast {
		switch {
		case s.count != nil:
			f.add(jen.If(scalar.Not(s.count.empty(from)).Code()).Block(s.improve(table, into, s.slot().load(from))))
		case s.kind == ir.Count || s.arg.Type().Kind == ir.Float:
			f.add(s.add(into, s.slot().get(from)))
		default:
			f.add(s.exactSum(into).Dot("Merge").Call(jen.Op("*").Add(s.exactSum(from))))
		}
	}
}

func (s *state) add(r, v jen.Code) jen.Code {
	return jen.Add(r).Dot("Add"+storageOf(s.slot().of).accessor).Call(jen.Lit(s.field), v)
}

// improve makes v the minimum or maximum if it is the first value or a better one.
func (s *state) improve(table, r jen.Code, v scalar.Value) jen.Code {
	better := ir.Lt
	if s.kind == ir.Max {
		better = ir.Gt
	}
	var store jen.Code
	if s.arg.Type().Text() {
		store = jen.Add(r).Op("=").Add(table).Dot("SetString").Call(r, jen.Lit(s.field), v.Expr.Code())
	} else {
		store = s.slot().set(r, v.Expr.Code())
	}
	return jen.If(scalar.Or(s.count.empty(r), scalar.Compare(better, v, s.slot().load(r))).Code()).Block(store)
}
