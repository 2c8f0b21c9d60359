// Package csv reads and writes delimited text for generated code.
package csv

// Options are the options of a csv source or sink. The zero value of each is
// "not given".
type Options struct {
	Separator       string
	NoHeader        bool
	Null            string
	Skip            int
	Encoding        string
	DecimalMark     string
	ThousandsMark   string
	DateFormat      string
	TimestampFormat string
	Zone            string
	MaxRecord       int64 // in bytes
}
