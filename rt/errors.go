// Package rt is the API of a running pipec job: its options, statistics and
// errors. The packages below it serve generated code only.
package rt

import "fmt"

// DataError is input that a job cannot read: a bad value or a malformed record.
type DataError struct {
	Path   string
	Line   int64  // counted from 1; 0 if the whole input is at fault
	Column string // empty if the whole record is at fault
	Reason string // names the value, if there is one
}

func (e *DataError) Error() string {
	place := e.Path
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.Path, e.Line)
	}
	if e.Column == "" {
		return fmt.Sprintf("%s: %s", place, e.Reason)
	}
	return fmt.Sprintf("%s: column %q: %s", place, e.Column, e.Reason)
}

// RowError is an expression or an assertion that failed on a row.
type RowError struct {
	Pos    string // in the .pipe file, as file:line:column
	Reason string // names the values
}

func (e *RowError) Error() string { return e.Pos + ": " + e.Reason }
