package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/rt/sorter"
)

type sort struct {
	node   *ir.Sort
	field  string
	layout layout
	slots  []slot
	// tail, if it has a field, is a column that is read from the end of the order key.
	tail slot
}

// endsKey reports whether the i-th key is text that can stand as it is, since
// nothing follows it.
func endsKey(n *ir.Sort, i int) bool {
	return i == len(n.Keys)-1 && n.Keys[i].Value.Type().Text() && !n.Keys[i].Descending
}

func (g *generator) addSort(n *ir.Sort) operator {
	op := &sort{node: n, field: g.addOperator("Sort"), layout: layout{fields: sorter.KeyField}}
	shared := map[ir.ColumnID]slot{}
	if last := len(n.Keys) - 1; last >= 0 && endsKey(n, last) {
		if ref, ok := n.Keys[last].Value.(*ir.Ref); ok && !ref.Type().Nullable {
			if op.tail = (slot{of: ref.Type(), field: sorter.KeyField}); last > 0 {
				op.tail = op.layout.place(ref.Type())
			}
			shared[ref.Column.ID] = op.tail
		}
	}
	op.slots = op.layout.placeAll(n.Columns(), shared)

	what, limited := "sort", n.Limit != ir.NoLimit
	if len(n.Keys) == 0 {
		what = "limit"
	}
	k := g.newRowKernel()
	k.load(n.Columns(), op.slots)
	spec := fields{}.add("Name", label(n, what)).addIf(limited, "Limited", jen.True()).addIf(limited, "Limit", jen.Lit(int(n.Limit))).
		addIf(len(n.Keys) == 0, "Keyless", jen.True()).of(jen.Qual(execPath, "SortSpec"))
	g.construct(op.field, "AddSort", append([]jen.Code{spec}, k.finish(n, op.field, "the "+what)...)...)
	return op
}

func (op *sort) feed(f *flow, _ int) {
	n, sorted := op.node, f.port("sorted", member(op.field), "Writer")
	values := make([]scalar.Value, len(n.Keys))
	for i, key := range n.Keys {
		values[i] = f.eval(key.Value, "key")
	}
	// Whether a bad value is noticed must not depend on which rows a worker has seen.
	columns := f.columns(n.Columns())
	key := op.orderKey(f, sorted, values)
	if n.Limit != ir.NoLimit {
		f.skipIf(sorted().Dot("Rejects").Call(key))
	}
	rec := newRecord(op.layout)
	rec.texts = []fieldValue{{sorter.KeyField, key}}
	rec.put(op.slots, columns)
	r := f.addRow(rec, sorted().Dot("Add"))
	if op.tail.field > sorter.KeyField {
		skip := jen.Len(key).Op("-").Len(values[len(values)-1].Expr.Code())
		f.add(jen.Add(r).Dot("PointAt").Call(jen.Lit(op.tail.field), jen.Lit(sorter.KeyField), skip))
	}
}

// orderKey spells a string that compares as the row's keys do.
func (op *sort) orderKey(f *flow, sorted func() *jen.Statement, values []scalar.Value) jen.Code {
	switch {
	case len(values) == 0:
		return jen.Lit("")
	case len(values) == 1 && endsKey(op.node, 0) && !op.node.Keys[0].Value.Type().Nullable:
		return values[0].Expr.Code()
	}
	order := jen.Id(f.define("order", sorted().Dot("Key").Index(jen.Op(":").Lit(0))))
	assign := func(value jen.Code) jen.Code { return jen.Add(order).Op("=").Add(value) }
	for i, key := range op.node.Keys {
		v := values[i]
		encode := []jen.Code{assign(storageOf(v.Type).order(order, v.Expr.Code()))}
		if endsKey(op.node, i) {
			encode = []jen.Code{assign(jen.Append(order, v.Expr.Code().Op("...")))}
		} else if key.Descending {
			start := jen.Id(f.block.Name("start"))
			encode = []jen.Code{jen.Add(start).Op(":=").Len(order), encode[0], callRow("Reverse", order, start)}
		}
		// Every kernel that feeds a sort must give it the same form of key.
		if !key.Value.Type().Nullable {
			f.add(encode...)
			continue
		}
		null := scalar.Atom(jen.False())
		if v.Null != nil {
			null = *v.Null
		}
		last := null
		if key.NullsFirst {
			last = scalar.Not(null)
		}
		f.add(assign(callRow("OrderBool", order, last.Code())), jen.If(scalar.Not(null).Code()).Block(encode...))
	}
	f.add(sorted().Dot("Key").Op("=").Add(order))
	return jen.Id(f.define("order key", callRow("Text", order)))
}
