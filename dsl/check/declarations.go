package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
)

// jobFlags are the flags that every job takes.
var jobFlags = []string{"workers", "memory", "tmp", "stats", "quiet", "help"}

var flagName = regexp.MustCompile(`^[^-=\s][^=\s]*$`)

func (c *checker) param(decl *dsl.Param, doc string) {
	name := decl.Name.String()
	switch {
	case c.params[name] != nil:
		c.fail(decl.Name, "param "+quoted(decl.Name)+" is declared twice")
	case slices.Contains(jobFlags, name):
		c.fail(decl.Name, fmt.Sprintf("a param cannot be called %[1]s: every job has the flag --%[1]s", name), "choose another name")
	case !flagName.MatchString(name):
		c.fail(decl.Name, quoted(decl.Name)+" cannot be the name of a flag", "leave out spaces, = and a leading -")
	}
	param := &ir.Param{Name: name, Type: c.typeOf(decl.Type), Doc: doc}
	if decl.Default != nil {
		c.attempt(func() { param.Default = c.assign(c.expr(&scope{}, decl.Default), param.Type) })
	}
	c.params[name] = param
	c.plan.Params = append(c.plan.Params, param)
}

var kinds = map[string]ir.Kind{
	"int": ir.Int, "float": ir.Float, "decimal": ir.Decimal, "string": ir.String,
	"bytes": ir.Bytes, "bool": ir.Bool, "date": ir.Date, "timestamp": ir.Timestamp,
}

// foreignTypes are the names that types have in SQL, Go and Python.
var foreignTypes = map[string]string{
	"integer": "int", "bigint": "int", "int32": "int", "int64": "int", "long": "int",
	"double": "float", "real": "float", "float64": "float", "numeric": "decimal(p, s)",
	"text": "string", "varchar": "string", "str": "string", "blob": "bytes",
	"boolean": "bool", "datetime": "timestamp",
}

func (c *checker) typeOf(t *dsl.Type) ir.Type {
	name := t.Name.String()
	kind, ok := kinds[name]
	switch {
	case t.List:
		c.unsupported(t, "a list type")
	case !ok:
		c.fail(t.Name, "unknown type "+quoted(t.Name),
			cmp.Or(write(foreignTypes[strings.ToLower(name)]), suggest(name, "types", sortedKeys(kinds))))
	case kind != ir.Decimal && t.Size != nil:
		c.fail(t.Size, name+" takes no size", "write "+name)
	case kind != ir.Decimal:
		return ir.Type{Kind: kind, Nullable: t.Nullable}
	case t.Size == nil || len(t.Size.List) != 2:
		c.fail(t, "decimal needs a precision and a scale", "write decimal(12, 2) for 12 digits, 2 of them after the point")
	}
	size := c.positional(t.Size.List)
	return c.decimalType(size[0], size[1]).OrNull(t.Nullable)
}

func (c *checker) decimalType(precision, scale dsl.Expr) ir.Type {
	p := c.integer(precision, "a decimal's precision", 1, ir.MaxPrecision)
	return decimalOf(int(p), int(c.integer(scale, "this decimal's scale", 0, p)))
}

// write makes a suggestion of a replacement, if there is one.
func write(replacement string) string {
	if replacement == "" {
		return ""
	}
	return "write " + replacement
}

// schema gives fields whose columns have no IDs yet.
func (c *checker) schema(decl *dsl.Schema) []field {
	if len(decl.Fields) == 0 {
		c.fail(decl, "there are no columns here", "declare some, as in { id int, name string }")
	}
	var fields []field
	seen := map[string]bool{}
	for _, d := range decl.Fields {
		name := d.Name.String()
		if seen[name] {
			c.report(d.Name, "column "+quoted(d.Name)+" is declared twice", `read it under another name with NAME TYPE from "header"`)
			continue
		}
		seen[name] = true
		f := field{column: ir.Column{Name: name}, header: name}
		f.broken = !c.attempt(func() {
			f.column.Type = c.typeOf(d.Type)
			if d.From != nil {
				f.header = c.constantText(d.From, "a header")
			}
			if d.Key {
				c.fail(d, "only the columns of a store are marked key", "remove the word key")
			}
		})
		fields = append(fields, f)
	}
	return fields
}

// declared is a source or a named pipe.
type declared struct {
	decl     *dsl.Decl
	checking bool
	checked  bool
	rows     *relation // nil if it has a mistake
}

func relationName(decl *dsl.Decl) *dsl.Name {
	switch {
	case decl.Source != nil:
		return decl.Source.Name
	case decl.Pipe != nil:
		return decl.Pipe.Name
	}
	return nil
}

// define checks a source or pipe once, for the use of it at use.
func (c *checker) define(d *declared, use dsl.Node) *relation {
	if d.checking {
		c.fail(use, "pipe "+quoted(d.decl.Pipe.Name)+" reads itself", "give each step a name of its own")
	}
	if !d.checked {
		d.checking = true
		c.attempt(func() {
			if d.decl.Source != nil {
				d.rows = c.source(d.decl.Source)
			} else {
				d.rows = c.pipeline(d.decl.Pipe.Pipeline)
			}
		})
		d.checking, d.checked = false, true
	}
	if d.rows == nil {
		abandon()
	}
	return d.rows
}

func (c *checker) source(decl *dsl.Source) *relation {
	source := &ir.Source{Name: decl.Name.String(), Pos: posOf(decl.Name)}
	scan := &ir.Scan{NodeInfo: ir.NodeInfo{Pos: source.Pos}, Source: source}
	call, connector := c.connector(decl.Connector)
	if connector.source == nil {
		c.fail(call.Func, call.Func.Name+" is a sink, not a source", `read with csv("path") or rows(...)`)
	}
	rows := &relation{node: scan, fields: slices.Clone(c.sourceFields(decl))}
	for i := range rows.fields {
		f := &rows.fields[i]
		f.column = c.plan.NewColumn(f.column.Name, f.column.Type)
		source.Fields = append(source.Fields, ir.Field{Column: f.column, Header: f.header, Index: i})
	}
	scan.Fields = slices.Clone(source.Fields)
	c.attempt(func() { source.Connector = connector.source(c, call, rows.fields) })
	c.options("a source", slices.Concat(listOf(decl.Before), listOf(decl.After)), c.stageOptions(&scan.NodeInfo), options{
		"rows": func(e dsl.Expr) { source.RowsHint = c.integer(e, "rows", 1, unbounded) },
	})
	return rows
}

func (c *checker) sourceFields(decl *dsl.Source) []field {
	if decl.Schema != nil {
		return c.schema(decl.Schema)
	}
	if decl.As == nil {
		c.fail(decl.Name, "source "+quoted(decl.Name)+" declares no columns", "add { NAME TYPE, ... }, or as TYPE")
	}
	name, ok := decl.As.(*dsl.Ref)
	if !ok {
		c.fail(decl.As, "the name of a type goes after as")
	}
	if name.Qualifier != "" {
		c.unsupported(name, "a Go struct as a schema")
	}
	fields := c.schemas[name.Name]
	if fields == nil {
		c.abandonIfBroken(name.Name)
		c.fail(name, "unknown type "+dsl.Quote(name.Name),
			cmp.Or(suggest(name.Name, "types", sortedKeys(c.schemas)), "declare it: type "+dsl.Quote(name.Name)+" { ... }"))
	}
	return fields
}
