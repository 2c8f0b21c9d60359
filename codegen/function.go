package codegen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
)

// worker names the *exec.Worker of a kernel.
const worker = scalar.Worker

// function is a method being written.
type function struct {
	gen *generator
	// prologue runs once for each batch.
	prologue *scalar.Block
	// results come before the error in a return statement.
	results []jen.Code

	once        map[string]string // the prologue's variables, by their values
	scratchName string
	frame       *scalar.Frame // nil unless its rows are wide
	parses      bool          // it is the kernel of a source
	outputs     []jen.Code    // the inputs that it feeds, as the plan method spells them
	fed         map[string]bool
}

func (g *generator) newFunction(reserved ...string) *function {
	reserved = append(reserved, receiver, worker, "hashtable", "strconv")
	return &function{gen: g, prologue: scalar.NewFunc(reserved...), once: map[string]string{}, fed: map[string]bool{}}
}

// hoist computes a value once for each batch and returns its variable.
func (fn *function) hoist(hint string, value *jen.Statement) *jen.Statement {
	key := fmt.Sprintf("%#v", value)
	if fn.once[key] == "" {
		fn.once[key] = fn.prologue.Name(hint)
		fn.prologue.Add(jen.Id(fn.once[key]).Op(":=").Add(value))
	}
	return jen.Id(fn.once[key])
}

func (fn *function) feeds(input *jen.Statement) {
	if key := fmt.Sprintf("%#v", input); !fn.fed[key] {
		fn.fed[key] = true
		fn.outputs = append(fn.outputs, input)
	}
}

// limitWorkers applies a node's parallelism to the function that runs it.
func (fn *function) limitWorkers(n ir.Node) {
	if workers := n.Info().Parallelism; workers > 0 {
		fn.feeds(jen.Id("plan").Dot("Parallelism").Call(jen.Lit(workers)))
	}
}

// port returns the worker's end of an input, which the given method of it finds.
func (fn *function) port(hint string, input *jen.Statement, method string) func() *jen.Statement {
	fn.feeds(input)
	port := fn.hoist(hint, jen.Add(input).Dot(method).Call(jen.Id(worker)))
	return func() *jen.Statement { return jen.Add(port) }
}

func (fn *function) fail(err jen.Code) []jen.Code {
	return []jen.Code{jen.Return(append(fn.results[:len(fn.results):len(fn.results)], err)...)}
}

func (fn *function) scratch() jen.Code {
	if fn.scratchName == "" {
		fn.scratchName = fn.prologue.Name("scratch")
		value := jen.Id(worker).Dot("Scratch").Call(jen.Lit(fn.gen.scratches))
		if fn == fn.gen.wiring.function {
			value = jen.New(jen.Qual(valuePath, "Scratch"))
		} else {
			fn.gen.scratches++
		}
		fn.prologue.Add(jen.Id(fn.scratchName).Op(":=").Add(value))
	}
	return jen.Id(fn.scratchName)
}

// perRow returns the statements of a flow, after giving up the last row's strings.
func (f *flow) perRow() []jen.Code {
	if f.scratchName == "" {
		return f.block.Code()
	}
	return append([]jen.Code{jen.Id(f.scratchName).Dot("Reset").Call()}, f.block.Code()...)
}

func (g *generator) global(hint string, init jen.Code) jen.Code {
	name := g.typeName + exported(g.globalNames.Name(hint))
	g.globals = append(g.globals, jen.Var().Id(name).Op("=").Add(init))
	return jen.Id(name)
}

// loop describes how a kernel goes over its batch.
type loop struct {
	param jen.Code // the batch; nil if the kernel makes its own rows
	// over is the loop's header, with and without the variable for the current row.
	over   func(used bool) jen.Code
	parses bool // the batch is a source's
}

// kernel is a method that takes an operator's rows to the next operators.
type kernel struct {
	*flow
	// rowUsed is set once the loop's variable has been read.
	rowUsed bool
}

func (g *generator) newKernel(reserved ...string) *kernel {
	return &kernel{flow: g.newFunction(reserved...).flow()}
}

// current refers to the loop's variable.
func (k *kernel) current(name string) *jen.Statement {
	k.rowUsed = true
	return jen.Id(name)
}

// finish writes the kernel for n's rows, whose columns it has been provided
// with. It returns the method and the inputs that it feeds, as arguments.
func (k *kernel) finish(n ir.Node, hint, what string, l loop) []jen.Code {
	k.parses = l.parses
	k.limitWorkers(n)
	k.pass(n)
	name, params := k.gen.members.Name(hint), []jen.Code{workerParam()}
	if l.param != nil {
		params = append(params, l.param)
	}
	k.prologue.Add(jen.For(l.over(k.rowUsed)).Block(k.perRow()...), jen.Return(jen.Nil()))
	k.gen.addMethod(fmt.Sprintf("%s takes the rows of %s on line %d.", name, what, n.Info().Pos.Line), name, params, jen.Error(), k.prologue.Code())
	return append([]jen.Code{member(name)}, k.outputs...)
}

func workerParam() jen.Code { return jen.Id(worker).Op("*").Qual(execPath, "Worker") }

func rowType() *jen.Statement { return jen.Qual(rowPath, "Row") }

// overSlice is a loop over the elements of a slice.
func overSlice(element, slice string, elementType jen.Code) loop {
	l := loop{over: func(used bool) jen.Code {
		if !used {
			return jen.Range().Id(slice)
		}
		return jen.List(jen.Id("_"), jen.Id(element)).Op(":=").Range().Id(slice)
	}}
	if elementType != nil {
		l.param = jen.Id(slice).Index().Add(elementType)
	}
	return l
}

// rowKernel is a kernel over stored rows.
type rowKernel struct{ *kernel }

func (g *generator) newRowKernel() rowKernel { return rowKernel{g.newKernel("in", "rows")} }

func (k rowKernel) row() *jen.Statement { return k.current("in") }

// load provides columns from their slots.
func (k rowKernel) load(columns []ir.Column, slots []slot) {
	for i, column := range columns {
		k.provide(column, func(*flow) scalar.Value { return slots[i].load(k.row()) })
	}
}

func (k rowKernel) finish(n ir.Node, field, what string) []jen.Code {
	return k.kernel.finish(n, "after "+field, what, overSlice("in", "rows", rowType()))
}
