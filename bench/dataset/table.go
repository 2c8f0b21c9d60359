// Package dataset describes the benchmark's input files and makes them, the same on every run.
package dataset

import "path"

// Folder is where jobs look for their inputs, relative to where they run.
const Folder = "data"

// Type is a column's type, as DuckDB spells it.
type Type string

// The types that the inputs use.
const (
	Text  Type = "VARCHAR"
	Int   Type = "BIGINT"
	Float Type = "DOUBLE"
	Date  Type = "DATE"
	Money Type = "DECIMAL(15,2)"
)

// Column is one field of a Table.
type Column struct {
	Name string
	Type Type
}

// Table is one CSV file.
type Table struct {
	// Name is what queries call the table. Variants of a table share it, and so can share a query.
	Name    string
	File    string
	Columns []Column
	// ScanOptions follow the others in DuckDB's read_csv.
	ScanOptions string

	// query gives the rows in file order. It may use the macros in make.go.
	query       string
	copyOptions string
	fromTPCH    bool
}

// Path is the table's file, relative to where jobs run.
func (t Table) Path() string { return path.Join(Folder, t.File) }

func (t Table) variant(file, query string) Table {
	t.File, t.query = file, query
	return t
}
