package csv

import (
	"bytes"
	"fmt"

	"github.com/pipec-dev/pipec/rt/csv/internal/scan"
	"github.com/pipec-dev/pipec/rt/hive"
	"github.com/pipec-dev/pipec/rt/value"
)

// dialect is how one file is laid out.
type dialect struct {
	path    string
	columns []Column
	places  []Place // of the declared columns
	syntax
	width     int    // fields in a record
	lineEnd   string // of the first record
	maxRecord int
	decoded   bool // so offsets in the text are not offsets in the file
	// dropsEmpty is set if a row of empty fields cannot be data.
	dropsEmpty bool
	trapping   bool

	folders      hive.Folders
	folderFields folderFields
}

// rowEntries is how many offsets split gives for a row.
func (d *dialect) rowEntries() int { return (d.width-1)*d.step() + 2 }

// lineByte is the byte that counts lines.
func (d *dialect) lineByte() byte { return d.lineEnd[len(d.lineEnd)-1] }

func (d *dialect) lines(text []byte) int64 { return int64(bytes.Count(text, []byte{d.lineByte()})) }

// blank reports whether a record is not a row at all.
func (d *dialect) blank(text []byte, r record) bool {
	raw := text[r.start:r.end]
	switch {
	case d.width == 1 || len(raw) > d.maxRecord:
		return false
	case r.fields != d.width:
		return d.onlyEmptyFields(bytes.Trim(raw, " \t"))
	}
	return d.dropsEmpty && d.onlyEmptyFields(raw)
}

// isRow reports whether a record that is not blank has no fault.
func (d *dialect) isRow(text []byte, r record) bool {
	return r.fields == d.width && r.misquoted == 0 && r.end-r.start <= d.maxRecord && scan.ValidUTF8(text[r.start:r.end])
}

// fault says what is wrong with a record that is neither blank nor a row.
func (d *dialect) fault(text []byte, r record) string {
	raw := text[r.start:r.end]
	switch {
	case len(raw) > d.maxRecord:
		return d.tooLong()
	case !scan.ValidUTF8(raw):
		return notUTF8(raw)
	case r.misquoted > 0:
		return fmt.Sprintf("field %d has text after its closing quote (a quote inside quotes is written twice): %s", r.misquoted, Excerpt(value.View(raw)))
	}
	return fmt.Sprintf("expected %s separated by %q but found %d: %s", countFields(d.width), string(d.separator), r.fields, Excerpt(value.View(raw)))
}

func (d *dialect) tooLong() string {
	if d.wholeLines {
		return fmt.Sprintf("the line is longer than %d bytes; raise max_record", d.maxRecord)
	}
	return fmt.Sprintf("the record is longer than %d bytes; look for a quote that is never closed, or raise max_record", d.maxRecord)
}

func countFields(n int) string {
	if n == 1 {
		return "1 field"
	}
	return fmt.Sprintf("%d fields", n)
}

func notUTF8(raw []byte) string {
	return fmt.Sprintf(`the text is not UTF-8; add its encoding, such as encoding: "windows-1252": %s`, Excerpt(value.View(raw)))
}

func unclosed(raw []byte) string { return "a quote is never closed: " + Excerpt(value.View(raw)) }
