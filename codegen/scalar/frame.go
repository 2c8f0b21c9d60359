package scalar

import (
	"github.com/dave/jennifer/jen"
)

// Frame is a local struct that holds values in place of variables. Go's register
// allocator, which is slow with many live variables, does not track its fields.
type Frame struct {
	name   string
	names  *names
	fields []jen.Code
	goType *jen.Statement // in the declaration, which is spelled only once the function is whole
}

// NewFrame declares a frame in b.
func (b *Block) NewFrame() *Frame {
	f := &Frame{name: b.Name("wide"), names: newNames(nil), goType: jen.Struct()}
	b.Add(jen.Var().Id(f.name).Add(f.goType))
	return f
}

// Let is b.Let with fields of the frame for variables.
func (f *Frame) Let(b *Block, hint string, v Value) Value {
	return newValue(v.Type, f.bind(b, hint, GoType(v.Type), v.Expr), f.bind(b, hint+" null", jen.Bool(), v.null()))
}

func (f *Frame) bind(b *Block, hint string, goType jen.Code, e Expr) Expr {
	if e.literal || e.framed {
		return e
	}
	name := f.names.fresh(hint)
	f.fields = append(f.fields, jen.Id(name).Add(goType))
	*f.goType = *jen.Struct(f.fields...)
	field := Expr{code: jen.Id(f.name).Dot(name), text: f.name + "." + name, lasting: e.lasting, framed: true}
	b.assign(field, e)
	return field
}
