package check

import (
	"fmt"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
)

func (c *checker) rowsSource(call *dsl.Call, declared schema, _ *settings) ir.Connector {
	rows := &ir.Rows{}
	for _, e := range c.positional(call.Args) {
		c.attempt(func() { rows.Values = append(rows.Values, c.literalRow(e, declared.fields)) })
	}
	return rows
}

func (c *checker) literalRow(e dsl.Expr, fields []field) []*ir.Const {
	list, ok := e.(*dsl.List)
	if !ok {
		c.fail(e, "a row goes in square brackets", "write ["+c.text(e)+"]")
	}
	if len(list.Values) != len(fields) {
		c.fail(e, fmt.Sprintf("this row has %s, but the source has %s", counted(len(list.Values), "value"), counted(len(fields), "column")))
	}
	row := make([]*ir.Const, len(fields))
	for i, f := range fields {
		value, ok := c.assign(c.expr(&scope{}, list.Values[i]), f.read().Type()).(*ir.Const)
		if !ok {
			c.fail(list.Values[i], "a value in rows must be a constant", "add computed columns with set")
		}
		typed := *value
		typed.Of = f.column.Type
		row[i] = &typed
	}
	return row
}
