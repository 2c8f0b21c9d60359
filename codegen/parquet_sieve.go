package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
)

// sieves writes the loops that drop rows of a Parquet batch before the
// kernel's own loop: see parquet.Sieve. They make the same tests in the same
// order as that loop, and stop at the first that could do more than drop a row.
type sieves struct {
	*kernel
	scan  *ir.Scan
	count int
	// unguarded are the columns of tests that have no sieve.
	unguarded []jen.Code
}

// addSieves reports whether the scan has any.
func (k *kernel) addSieves(n *ir.Scan) bool {
	if k.gen.analysis != nil {
		return false // it counts the rows that reach each stage
	}
	s := &sieves{kernel: k, scan: n}
	next := s.gen.soleUse(n)
	for filter, ok := next.Node.(*ir.Filter); ok; filter, ok = next.Node.(*ir.Filter) {
		if !s.filter(ir.Conjuncts(filter.Cond)) {
			return s.count > 0
		}
		next = s.gen.soleUse(filter)
	}
	s.join(next)
	return s.count > 0
}

// soleUse returns the only reader of n, past any that just choose columns, if none has a trap.
func (g *generator) soleUse(n ir.Node) ir.Use {
	uses := g.uses[n]
	if len(uses) != 1 || n.Info().Trap != nil || uses[0].Node.Info().Trap != nil {
		return ir.Use{}
	}
	if p, ok := uses[0].Node.(*ir.Project); ok && !slices.ContainsFunc(p.Assignments, func(a ir.Assignment) bool { return !a.Passes() }) {
		return g.soleUse(p)
	}
	return uses[0]
}

// comparesNumbers reports whether a test costs next to nothing but its branch.
func comparesNumbers(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok {
		return !e.Type().Text()
	}
	switch call.Op {
	case ir.IsNull:
		_, ofColumn := call.Args[0].(*ir.Ref)
		return ofColumn
	case ir.Not, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Gt, ir.Ge:
		return !slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return !comparesNumbers(arg) })
	}
	return false
}

// filter reports whether it got to the end of the tests.
func (s *sieves) filter(tests []ir.Expr) bool {
	for len(tests) > 0 {
		test, columns, taken := tests[0], ir.Refs(tests[0]), 1
		switch {
		case ir.Risky(test):
			return false
		case comparesNumbers(test):
			for taken < len(tests) && comparesNumbers(tests[taken]) && slices.Equal(ir.Refs(tests[taken]), columns) {
				taken++
			}
			s.overRows(func(f *flow) (passes []jen.Code) {
				for _, test := range tests[:taken] {
					passes = append(passes, f.test(test).Code())
				}
				return passes
			})
		case len(columns) == 1 && columns[0].Type.Kind != ir.List:
			s.overEntries(test, columns[0])
		default:
			for _, column := range columns {
				s.unguarded = append(s.unguarded, jen.Lit(s.scan.Place(column)))
			}
		}
		tests = tests[taken:]
	}
	return true
}

// join drops the rows that the next join's table is sure not to match.
func (s *sieves) join(next ir.Use) {
	var projects []*ir.Project
	for p, ok := next.Node.(*ir.Project); ok; p, ok = next.Node.(*ir.Project) {
		if slices.ContainsFunc(p.Assignments, func(a ir.Assignment) bool { return ir.Risky(a.Value) }) {
			return
		}
		projects, next = append(projects, p), s.gen.soleUse(p)
	}
	op, ok := s.gen.operators[next.Node].(*join)
	if !ok || op.node.Strategy == ir.MergeStrategy {
		return
	}
	side := op.sides[next.Input]
	if side.kept || len(side.keys) == 0 || slices.ContainsFunc(side.keys, ir.Risky) {
		return
	}
	s.overRows(func(f *flow) []jen.Code {
		for _, p := range projects {
			f.project(p)
		}
		writer := f.port("join "+side.name, member(op.field).Dot(side.name), "Writer")
		return []jen.Code{jen.Op("!").Add(writer().Dot("Rejects").Call(f.hashKey(side.key, f.evalKeys(side.keys)).hash))}
	})
}

// begin returns the next sieve's number.
func (s *sieves) begin() jen.Code {
	if len(s.unguarded) > 0 {
		s.prologue.Add(jen.Id("in").Dot("Guard").Call(s.unguarded...))
	}
	s.unguarded, s.count = nil, s.count+1
	return jen.Lit(s.count - 1)
}

// overRows adds a sieve that keeps the rows which pass all of some tests.
func (s *sieves) overRows(tests func(*flow) []jen.Code) {
	f, args := s.function.flow(), []jen.Code{s.begin()}
	for at, field := range s.scan.Fields {
		f.provide(field.Column, func(f *flow) scalar.Value {
			args = append(args, jen.Lit(at))
			return f.inVector(field.Column, f.batchVector(field.Column, at), jen.Id("at").Dot("Index").Call())
		})
	}
	passes := tests(f)
	for i, test := range passes {
		passes[i] = jen.Qual(valuePath, "BoolToInt").Call(test)
	}
	sieve := jen.Id("sieve")
	f.add(jen.Add(sieve).Dot("Offer").Call(jen.Id("place"), joined(passes, "&", nil)))
	s.prologue.Add(jen.If(jen.Add(sieve).Op(":=").Id("in").Dot("Sieve").Call(args...), jen.Add(sieve).Op("!=").Nil()).Block(
		jen.For(overWanted("place")).Block(f.perRow()...),
		jen.Add(sieve).Dot("End").Call(),
	))
}

// overEntries adds a sieve for a test of one column, which runs on its dictionary.
func (s *sieves) overEntries(test ir.Expr, column ir.Column) {
	f, number := s.function.flow(), s.begin()
	entry := jen.Id(f.block.Name(column.Name))
	f.provide(column, func(*flow) scalar.Value { return scalar.Value{Type: column.Type, Expr: scalar.Atom(entry)} })
	f.add(jen.Return(f.test(test).Code()))
	passes := jen.Func().Params(jen.Add(entry, scalar.GoType(column.Type))).Bool().Block(f.perRow()...)
	keepNulls := column.Type.Nullable && !nullWithItsColumn(test)
	s.prologue.Add(s.gen.parquet("SiftEntries").Call(jen.Id("in"), number, jen.Lit(s.scan.Place(column)), jen.Lit(keepNulls), passes))
}

// nullWithItsColumn reports whether a test of one column is plainly null where that is.
func nullWithItsColumn(test ir.Expr) bool {
	call, ok := test.(*ir.Call)
	if !ok {
		_, isRef := test.(*ir.Ref)
		return isRef
	}
	return slices.Contains([]ir.Op{ir.Not, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Gt, ir.Ge, ir.In}, call.Op) && nullWithItsColumn(call.Args[0])
}

// overWanted is the header of a loop over the rows that no sieve has dropped.
func overWanted(place string) jen.Code {
	return jen.List(jen.Id(place), jen.Id("at")).Op(":=").Range().Id("in").Dot("Rows").Call()
}
