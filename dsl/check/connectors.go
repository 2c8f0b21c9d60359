package check

import (
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
)

// connector checks a call as a source or as a sink. One with neither function
// is not supported yet.
type connector struct {
	source func(c *checker, call *dsl.Call, fields []field) ir.Connector
	sink   func(c *checker, call *dsl.Call) ir.Connector
}

var connectors = map[string]connector{
	"csv":  {source: (*checker).csvSource, sink: (*checker).csvSink},
	"rows": {source: (*checker).rowsSource},
	"log":  {sink: (*checker).logSink},

	"jsonl": {}, "parquet": {}, "lines": {}, "sql": {}, "go": {},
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
			if e.Name == "log" {
				hint = "write log()"
			}
		}
		c.fail(e, "a connector goes here", hint)
	}
	name := c.text(call.Func)
	found, ok := connectors[name]
	if !ok {
		c.fail(call.Func, "unknown connector "+name, suggest(name, "connectors", sortedKeys(connectors)))
	}
	if found.source == nil && found.sink == nil {
		c.unsupported(call.Func, "the connector "+name)
	}
	return call, found
}

func (c *checker) csvSource(call *dsl.Call, _ []field) ir.Connector {
	source := &ir.CSV{}
	c.csv(call, "a csv source", source, options{
		"skip":        func(e dsl.Expr) { source.Options.Skip = int(c.integer(e, "skip", 0, math.MaxInt32)) },
		"max_record":  func(e dsl.Expr) { source.Options.MaxRecord = c.size(e, "max_record") },
		"trap":        nil,
		"max_trapped": nil,
	})
	return source
}

func (c *checker) csvSink(call *dsl.Call) ir.Connector {
	sink := &ir.CSV{}
	c.csv(call, "a csv sink", sink, options{"mode": nil, "partition": nil, "ordered": nil})
	c.claimPath(sink.Path, call.Args[0])
	return sink
}

// csv fills in what csv sources and sinks have in common.
func (c *checker) csv(call *dsl.Call, owner string, file *ir.CSV, own options) {
	if len(call.Args) == 0 || call.Args[0].Option != "" {
		c.fail(call, "csv needs a path first", `write csv("file.csv"), or csv("-") for standard input or output`)
	}
	o := &file.Options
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
		}
	}
	before := len(c.problems)
	c.options(owner, call.Args[1:], shared, own)
	if err := o.Validate(); err != nil && len(c.problems) == before {
		c.report(call, err.Error())
	}
	file.Path = c.path(c.plain(call.Args[0]))
}

func (c *checker) path(e dsl.Expr) ir.Expr {
	value := c.assign(c.expr(&scope{}, e), stringType)
	first, last := value, value
	if joined, ok := value.(*ir.Call); ok && joined.Op == ir.Concat {
		first, last = joined.Args[0], joined.Args[len(joined.Args)-1]
	}
	if text, ok := value.(*ir.Const); ok && text.Text == "" {
		c.fail(e, "the path is empty", `name a file, or "-" for standard input or output`)
	}
	if text, ok := first.(*ir.Const); ok && strings.HasPrefix(text.Text, "s3://") {
		c.unsupported(e, "a path on S3")
	}
	if text, ok := last.(*ir.Const); ok && (path.Ext(text.Text) == ".gz" || path.Ext(text.Text) == ".zst") {
		c.unsupported(e, "a compressed file")
	}
	return value
}

// claimPath keeps two sinks from writing to one place.
func (c *checker) claimPath(target ir.Expr, at dsl.Node) {
	key, place := fingerprint(target), "the same file"
	if text, ok := target.(*ir.Const); ok {
		key = "file " + path.Clean(text.Text)
		if text.Text == "-" || text.Text == "/dev/stdout" {
			key, place = "-", "standard output"
		}
	}
	if first := c.sinks[key]; first != nil && key != "file /dev/null" {
		c.fail(at, "two sinks write to "+place, firstAt(first), "give each its own path, or combine their rows with merge")
	}
	c.sinks[key] = at
}

func readsStdin(source *ir.Source) bool {
	file, ok := source.Connector.(*ir.CSV)
	if !ok {
		return false
	}
	text, ok := file.Path.(*ir.Const)
	return ok && (text.Text == "-" || text.Text == "/dev/stdin")
}

func (c *checker) logSink(call *dsl.Call) ir.Connector {
	if len(call.Args) > 0 {
		c.fail(call.Args[0], "log takes no arguments", "write log()")
	}
	return &ir.Log{}
}

func (c *checker) rowsSource(call *dsl.Call, fields []field) ir.Connector {
	rows := &ir.Rows{}
	for _, e := range c.positional(call.Args) {
		c.attempt(func() { rows.Values = append(rows.Values, c.literalRow(e, fields)) })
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
