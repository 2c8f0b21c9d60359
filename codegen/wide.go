package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/codegen/scalar"
	"github.com/pipec-dev/pipec/ir"
)

// The Go compiler's time for a function grows with its variables times its
// branches, and so with the square of a row's width. What follows keeps both down.

// maxVariables bounds the columns, and the hoisted values, that a function holds
// in variables. It is far more than fit in registers.
const maxVariables = 100

// MaxWidth bounds the columns that a job carries at once. Beyond it a build takes
// minutes and gigabytes. Columns that nothing uses are gone by now, and do not count.
const MaxWidth = 4096

// CheckWidth refuses an optimised plan that is wider than MaxWidth.
func CheckWidth(plan *ir.Plan) error {
	for _, n := range plan.Nodes() {
		if width := len(n.Columns()); width > MaxWidth {
			return fmt.Errorf("the rows on line %d carry %d columns, and the limit is %d: keep only those that the job needs, with select or drop",
				n.Info().Pos.Line, width, MaxWidth)
		}
	}
	return nil
}

// hoistCheap is hoist for a value that may as well be got for each row.
func (fn *function) hoistCheap(hint string, value *jen.Statement) *jen.Statement {
	if len(fn.once) >= maxVariables {
		return value
	}
	return fn.hoist(hint, value)
}

// bind keeps a column's value: in variables, or once there are many, in the function's frame.
func (f *flow) bind(name string, v scalar.Value) scalar.Value {
	if len(f.ready) < maxVariables {
		return f.block.Let(name, v)
	}
	if f.frame == nil {
		f.frame = f.prologue.NewFrame()
	}
	return f.frame.Let(f.block, name, v)
}

// columnsPerClosure is few enough that Go still inlines what a closure calls.
const columnsPerClosure = 25

// getWide gets many columns of a source's row into the frame, a few in each closure.
func (f *flow) getWide(columns []ir.Column) {
	if !f.parses || f.catch != nil || len(columns) <= maxVariables {
		return
	}
	missing := slices.DeleteFunc(slices.Clone(columns), func(c ir.Column) bool { _, ready := f.ready[c.ID]; return ready })
	for some := range slices.Chunk(missing, columnsPerClosure) {
		outer := f.block
		if len(f.ready) >= maxVariables { // or else they go in variables, which must stay in reach
			f.block = outer.Nested()
		}
		for _, column := range some {
			f.column(column)
		}
		if inner := f.block; inner != outer {
			inner.Add(jen.Return(jen.Nil()))
			f.block = outer
			f.add(f.returnIfError(jen.Func().Params().Error().Block(inner.Code()...).Call()))
		}
	}
}
