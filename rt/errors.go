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
	Err    error  // what a Go function returned, if that is the reason
}

func (e *RowError) Error() string { return e.Pos + ": " + e.Reason }

// Unwrap returns Err.
func (e *RowError) Unwrap() error { return e.Err }

// CallError is an error from the iterator of a go() source, or from the
// function of a go sink.
type CallError struct {
	Pos  string // in the .pipe file, as file:line:column
	What string // such as "source orders"
	Err  error
}

func (e *CallError) Error() string { return fmt.Sprintf("%s: %s: %v", e.Pos, e.What, e.Err) }

// Unwrap returns Err.
func (e *CallError) Unwrap() error { return e.Err }

// PanicError is a panic in Go code that a job called. Neither try nor a trap
// catches it.
type PanicError struct {
	Pos   string // of the call in the .pipe file, as file:line:column
	Value any    // what was passed to panic
	Stack string // from the panic down to the job's own code
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("%s: panic in Go code: %v\n%s", e.Pos, e.Value, e.Stack)
}

// Unwrap returns Value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// ArgumentError is a field of a job's arguments, or an option, that is missing
// or out of range. Nothing has run.
type ArgumentError struct {
	Name   string // such as "RevenueArgs.Since"
	Reason string
}

func (e *ArgumentError) Error() string { return e.Name + ": " + e.Reason }
