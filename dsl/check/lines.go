package check

import (
	"math"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/rt/csv"
)

// lineSchema is that of a lines source which declares none.
func lineSchema() schema {
	return schema{fields: []field{{column: ir.Column{Name: "line", Type: stringType}, header: "line"}}}
}

func (c *checker) linesSource(call *dsl.Call, declared schema, s *settings) ir.Connector {
	if len(declared.fields) != 1 || declared.fields[0].read().Type() != stringType {
		c.fail(call.Func, "a lines source has one column, a string", "leave the columns out: it is then called line")
	}
	source := &ir.CSV{}
	c.lines(call, "a lines source", source, c.trapOptions(s), options{
		"skip":       func(e dsl.Expr) { source.Options.Skip = int(c.integer(e, "skip", 0, math.MaxInt32)) },
		"max_record": func(e dsl.Expr) { source.Options.MaxRecord = c.size(e, "max_record") },
	})
	return source
}

func (c *checker) linesSink(call *dsl.Call, to *writing) ir.Connector {
	if len(to.rows.fields) != 1 {
		c.fail(call.Func, "a lines sink takes one column, and these rows have "+counted(len(to.rows.fields), "column"), "first write | select line = TEXT")
	}
	line := to.rows.fields[0]
	c.assignTo(operand{at: call.Func, value: line.read(), column: line.column.Name}, stringType, "a line", "")
	sink := &ir.CSV{}
	c.lines(call, "a lines sink", sink, options{
		"mode": func(e dsl.Expr) { sink.Create = choice(c, e, "mode", "create", "replace") == "create" },
	})
	c.claim(sink.Path, "sink", call.Args[0])
	if isFolder(sink.Path) {
		c.fail(call.Args[0], "a lines sink is a file, not a folder", `write a path such as "out.txt"`)
	}
	return sink
}

// lines fills in what lines sources and sinks have in common.
func (c *checker) lines(call *dsl.Call, owner string, file *ir.CSV, own ...options) {
	file.Options = csv.Options{Lines: true, NoHeader: true}
	c.textFile(call, owner, file, append(own, options{
		"encoding": func(e dsl.Expr) { file.Options.Encoding = c.constantText(e, "encoding") },
	})...)
}
