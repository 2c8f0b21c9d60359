package check

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/rt/csv"
)

// connector checks a call as a source or as a sink.
type connector struct {
	source func(c *checker, call *dsl.Call, declared schema, s *settings) ir.Connector
	sink   func(c *checker, call *dsl.Call, to *writing) ir.Connector
}

// writing is a write stage whose sink is being checked.
type writing struct {
	rows *relation
	item *dsl.Item
	node *ir.Write
}

var connectors map[string]connector

// The table is filled in here because checking an argument may refer back to it.
func init() {
	connectors = map[string]connector{
		"csv":   {source: (*checker).csvSource, sink: (*checker).csvSink},
		"jsonl": {source: (*checker).jsonlSource, sink: (*checker).jsonlSink},
		"lines": {source: (*checker).linesSource, sink: (*checker).linesSink},
		"rows":  {source: (*checker).rowsSource},
		"log":   {sink: (*checker).logSink},
		"go":    {source: (*checker).goSource, sink: (*checker).goSink},

		"sql": {},
	}
}

func (c *checker) connector(e dsl.Expr) (*dsl.Call, connector) {
	call, ok := e.(*dsl.Call)
	if !ok {
		hint := `write csv("path")`
		switch e := e.(type) {
		case *dsl.String:
			hint = "write csv(" + c.text(e) + ")"
		case *dsl.Ref:
			c.abandonIfBroken(e.Name)
			hint = cmp.Or(when(e.Qualifier != "", fmt.Sprintf("write csv(%q)", c.text(e))), when(e.Name == "log", "write log()"), dsl.DidYouMean(e.Name, c.storeNames()), hint)
		}
		c.fail(e, "a connector goes here, to say the format and the place", hint)
	}
	name := c.text(call.Func)
	found, ok := connectors[name]
	if name == "kv" {
		c.fail(call.Func, "kv(...) is a store, and has a declaration of its own", "write store NAME = "+c.text(call)+" { id int key, ... }")
	}
	if !ok {
		c.fail(call.Func, "unknown connector "+name, cmp.Or(foreignConnector(call.Func.Name), suggest(name, "connectors", sortedKeys(connectors))))
	}
	return call, found
}

func (c *checker) csvSource(call *dsl.Call, _ schema, s *settings) ir.Connector {
	source := &ir.CSV{}
	c.textFile(call, "a csv source", source, c.csvOptions(&source.Options), c.trapOptions(s), c.recordOptions(&source.Options))
	return source
}

func (c *checker) csvSink(call *dsl.Call, to *writing) ir.Connector {
	sink := &ir.CSV{}
	defer c.validate(call, &sink.Options, len(c.problems))
	c.fileSink(call, "a csv sink", &sink.File, to, c.csvOptions(&sink.Options))
	return sink
}

// recordOptions are those that csv and lines sources have in common.
func (c *checker) recordOptions(o *csv.Options) options {
	return options{
		"skip":       func(e dsl.Expr) { o.Skip = int(c.integer(e, "skip", 0, math.MaxInt32)) },
		"max_record": func(e dsl.Expr) { o.MaxRecord = c.size(e, "max_record") },
	}
}

// csvOptions are those that csv sources and sinks have in common.
func (c *checker) csvOptions(o *csv.Options) options {
	shared := options{
		"header":    func(e dsl.Expr) { o.NoHeader = c.constant(e, "header", ir.Bool).Int.Sign() == 0 },
		"null":      func(e dsl.Expr) { o.Null = c.constantText(e, "null") },
		"thousands": func(e dsl.Expr) { o.ThousandsMark = c.constantText(e, "thousands") },
	}
	for name, value := range map[string]*string{
		"sep": &o.Separator, "encoding": &o.Encoding, "decimal": &o.DecimalMark,
		"date_format": &o.DateFormat, "timestamp_format": &o.TimestampFormat, "zone": &o.Zone,
	} {
		shared[name] = func(e dsl.Expr) {
			if *value = c.constantText(e, name); *value == "" {
				c.fail(e, name+" cannot be empty", "leave the option out for its default")
			}
			if strings.HasSuffix(name, "_format") {
				c.requireSpecifier(e, *value)
			}
		}
	}
	return shared
}

// textFile is fileSource for a connector that rt/csv reads.
func (c *checker) textFile(call *dsl.Call, owner string, file *ir.CSV, own ...options) {
	defer c.validate(call, &file.Options, len(c.problems))
	c.fileSource(call, owner, &file.File, own...)
}

// validate checks the options together, unless there are more problems than before they were read.
func (c *checker) validate(call *dsl.Call, o *csv.Options, before int) {
	if err := o.Validate(); err != nil && len(c.problems) == before {
		c.report(call, err.Error())
	}
}

func (c *checker) logSink(call *dsl.Call, _ *writing) ir.Connector {
	if len(call.Args) > 0 {
		c.fail(call.Args[0], "log takes no arguments", "write log()")
	}
	return &ir.Log{}
}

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

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
