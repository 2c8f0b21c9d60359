package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
)

func place(pos ir.Pos) jen.Code {
	return jen.Qual(execPath, "At").Call(jen.Lit(pos.Line), jen.Lit(pos.Column))
}

func (g *generator) goKernel(n *ir.Scan, arg goEnd, verb, what string) []jen.Code {
	k := g.newKernel("in", "rows", "err")
	for _, field := range n.Fields {
		goField := arg.row.Fields[field.Index]
		k.provide(field.Column, func(f *flow) scalar.Value {
			return f.fromGo(k.current("in").Dot(goField.Name), goField.Type, n.Source.Pos, field.Column.Name)
		})
	}
	k.add(jen.If(jen.Err().Op("!=").Nil().Op("||").Op("!").Id(worker).Dot("Read").Call()).Block(
		jen.Return(jen.Id(worker).Dot("Stopped").Call(jen.Lit(n.Source.Name), jen.Err())),
	))
	return k.finish(n, verb+" "+n.Source.Name, what, loop{
		param: jen.Id("rows").Add(arg.goType),
		over: func(used bool) jen.Code {
			row := "_"
			if used {
				row = "in"
			}
			return jen.List(jen.Id(row), jen.Err()).Op(":=").Range().Id("rows")
		},
	})
}

func (g *generator) goScan(n *ir.Scan, source *ir.GoSource) jen.Code {
	arg := g.api.ends[source]
	args := g.goKernel(n, arg, "read", "the source")
	var read []ir.GoField
	for _, field := range n.Fields {
		read = append(read, arg.row.Fields[field.Index])
	}
	spec := fields{}.add("Name", jen.Lit(n.Source.Name)).add("Place", place(n.Source.Pos)).add("Rows", g.api.get(arg.name))
	g.withFusedJoins(n, func() { spec = spec.add("Fused", g.goKernel(n, arg, "fuse", "the source, through small joins,")[0]) })
	if body := measureText(read, true); body != nil {
		name := g.members.Name("detach " + n.Source.Name)
		g.addMethod(name+" copies what the iterator may reuse, and returns the size of the row's text.", name,
			[]jen.Code{jen.Id("keep").Op("*").Qual(bridgePath, "Keeper"), jen.Id("in").Op("*").Add(arg.rowType)}, jen.Int(), body)
		spec = spec.add("Detach", member(name))
	}
	return jen.Qual(execPath, "AddGoSource").Call(
		append([]jen.Code{jen.Id("plan"), spec.multiline(jen.Qual(execPath, "GoSource").Types(arg.rowType))}, args...)...)
}

// measureText returns the body of a function that sizes the text in some fields
// of in, or nil if it has nothing to do. To detach, it also replaces pointers,
// slices and bytes with copies from keep.
func measureText(row []ir.GoField, detach bool) []jen.Code {
	var body []jen.Code
	for _, field := range row {
		body = append(body, measureValue(jen.Id("in").Dot(field.Name), field.Type, detach)...)
	}
	if body == nil {
		return nil
	}
	return slices.Concat([]jen.Code{jen.Id("size").Op(":=").Lit(0)}, body, []jen.Code{jen.Return(jen.Id("size"))})
}

// measureValue is measureText for one value.
func measureValue(whole jen.Code, t ir.GoType, detach bool) []jen.Code {
	inner := jen.Add(whole)
	switch t.Null {
	case ir.NullPointer:
		inner = jen.Op("*").Add(whole)
	case ir.NullStruct:
		inner.Dot(t.Field)
	case ir.NeverNull:
	}
	var steps []jen.Code
	if detach && t.Null == ir.NullPointer {
		steps = append(steps, jen.Add(whole).Op("=").Add(scalar.Cell(jen.Id("keep"), t, scalar.AsBase(t, inner))))
	}
	if detach && t.Type.Kind == ir.Bytes {
		steps = append(steps, jen.Add(inner).Op("=").Id("keep").Dot("Bytes").Call(jen.Qual(bridgePath, "View").Call(inner)))
	}
	if t.Element != nil {
		steps = append(steps, measureSlice(inner, t, detach)...)
	} else if t.Type.Text() {
		steps = append(steps, jen.Id("size").Op("+=").Len(inner))
	}
	if t.Null == ir.NullPointer && steps != nil {
		steps = []jen.Code{jen.If(jen.Add(whole).Op("!=").Nil()).Block(steps...)}
	}
	return steps
}

// measureSlice counts a word for each element, besides its text.
func measureSlice(slice jen.Code, t ir.GoType, detach bool) (steps []jen.Code) {
	if t.Null == ir.NullPointer {
		slice = jen.Parens(slice)
	}
	if detach {
		steps = append(steps, jen.Add(slice).Op("=").Qual("slices", "Clone").Call(slice))
	}
	if each := measureValue(jen.Add(slice).Index(jen.Id("i")), *t.Element, detach); each != nil {
		steps = append(steps, jen.For(jen.Id("i").Op(":=").Range().Add(slice)).Block(each...))
	}
	return append(steps, jen.Id("size").Op("+=").Lit(8).Op("*").Len(slice))
}

type goSink struct {
	node  *ir.Write
	arg   goEnd
	field string
}

func (g *generator) addGoSink(n *ir.Write, sink *ir.GoSink) operator {
	arg := g.api.ends[sink]
	op := &goSink{node: n, arg: arg, field: g.addField(sink.Label, jen.Op("*").Qual(execPath, "GoSink").Types(arg.rowType))}
	spec := fields{}.add("Name", jen.Lit(sink.Label)).add("Place", place(n.Pos)).add("Put", g.api.get(arg.name)).
		addIf(writesInOrder(n.Input), "Ordered", jen.True())
	if body := measureText(arg.row.Fields, false); body != nil {
		name := g.members.Name("measure " + sink.Label)
		g.addMethod(name+" returns the size of the row's text.", name, []jen.Code{jen.Id("in").Op("*").Add(arg.rowType)}, jen.Int(), body)
		spec = spec.add("Text", member(name))
	}
	g.wiring.add(member(op.field).Op("=").Qual(execPath, "AddGoSink").
		Call(jen.Id("plan"), spec.multiline(jen.Qual(execPath, "GoSinkSpec").Types(arg.rowType))))
	return op
}

func (op *goSink) feed(f *flow, _ int) {
	out := f.port("out", member(op.field), "Port")
	row := f.fillStruct(op.arg.rowType, op.arg.row, f.columns(op.node.Output), op.node.Pos)
	f.add(
		scalar.Calling(op.node.Pos),
		jen.If(jen.Err().Op(":=").Add(out()).Dot("Put").Call(row), jen.Err().Op("!=").Nil()).
			Block(f.function.fail(out().Dot("Failed").Call(jen.Err()))...),
		scalar.Returned(),
		out().Dot("Rows").Op("++"),
	)
}
