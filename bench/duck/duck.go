// Package duck opens DuckDB and spells values in its SQL.
package duck

import (
	"database/sql"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // registers the driver
)

// InMemory is the path of a database that has no file.
const InMemory = ""

// Open opens the database at path.
func Open(path string) (*sql.DB, error) {
	db, err := sql.Open("duckdb", path)
	if err != nil {
		return nil, err
	}
	// Temporary tables and macros belong to one connection.
	db.SetMaxOpenConns(1)
	return db, nil
}

// String spells text as an SQL literal.
func String(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Name spells a column's name as an SQL identifier.
func Name(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Copy spells the statement that writes a query's rows to a path. There may be no options.
func Copy(query, path, options string) string {
	if options != "" {
		options = " (" + options + ")"
	}
	return "COPY (" + query + ") TO " + String(path) + options
}
