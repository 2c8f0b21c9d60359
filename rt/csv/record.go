package csv

import (
	"bytes"
	"fmt"

	"github.com/pipec-dev/pipec/rt/csv/internal/scan"
	"github.com/pipec-dev/pipec/rt/hive"
)

// Each of these texts leaves syntax.split in one of its states. Put before a
// piece, it stands in for the whole of an unfinished record.
const (
	atFieldStart = ""
	inBareField  = "x"
	inQuotes     = `"`
	afterQuote   = `""`
	afterCR      = "\r"

	longestState = len(afterQuote)
)

// record is the extent of one record in a text.
type record struct {
	start, end int // without the line end
	next       int // after the line end; 0 if the record is unfinished
	fields     int
	misquoted  int    // the first field with text after its closing quote, from 1
	state      string // of an unfinished record
}

func (r record) finished() bool { return r.next > 0 }

// syntax is how a file's fields are set apart.
type syntax struct {
	separator  byte
	spaced     bool // spaces before a field are not part of it, as in "a, b"
	wholeLines bool // see Options.Lines
}

// step is how many entries of ends lie between one field's and the next's.
func (s syntax) step() int {
	if s.spaced {
		return 2
	}
	return 1
}

// split defines the format; the vector path takes only texts on which it
// agrees. For each of the first keep fields it appends to ends the offset
// before the field, unless that is always the end of the one before, and the
// field's end. A malformed record has an end like any other.
func (s syntax) split(text []byte, start int, ends []uint32, keep int) ([]uint32, record) {
	if s.wholeLines {
		return splitLine(text, start, ends, keep)
	}
	r, separator := record{start: start}, s.separator
	for at := start; ; at++ {
		for s.spaced && at < len(text) && text[at] == ' ' {
			at++
		}
		if r.fields < keep && (s.spaced || r.fields == 0) {
			ends = append(ends, uint32(at-1))
		}
		if at == len(text) {
			r.state = atFieldStart
			return ends, r
		}
		r.fields++
		quoted := text[at] == '"'
		for at < len(text) && text[at] == '"' {
			closing := bytes.IndexByte(text[at+1:], '"')
			if closing < 0 {
				r.state = inQuotes
				return ends, r
			}
			at += closing + 2
		}
		bare := at
		for at < len(text) && text[at] != separator && text[at] != '\n' && text[at] != '\r' {
			at++
		}
		if quoted && at > bare && r.misquoted == 0 {
			r.misquoted = r.fields
		}
		if at == len(text) {
			if r.state = inBareField; at == bare {
				r.state = afterQuote
			}
			return ends, r
		}
		if r.fields <= keep {
			ends = append(ends, uint32(at))
		}
		if text[at] != separator {
			return ends, r.endAt(text, at)
		}
	}
}

func (r record) endAt(text []byte, at int) record {
	r.end = at
	switch {
	case text[at] == '\r' && at+1 == len(text):
		r.state = afterCR
	case text[at] == '\r' && text[at+1] == '\n':
		r.next = at + 2
	default:
		r.next = at + 1
	}
	return r
}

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

func (s syntax) onlyEmptyFields(raw []byte) bool {
	for {
		if s.spaced {
			raw = bytes.TrimLeft(raw, " ")
		}
		if raw = bytes.TrimPrefix(raw, []byte(`""`)); len(raw) == 0 || raw[0] != s.separator {
			return len(raw) == 0
		}
		raw = raw[1:]
	}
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
		return fmt.Sprintf("field %d has text after its closing quote (a quote inside quotes is written twice): %s", r.misquoted, excerpt(view(raw)))
	}
	return fmt.Sprintf("expected %s separated by %q but found %d: %s", countFields(d.width), string(d.separator), r.fields, excerpt(view(raw)))
}

func countFields(n int) string {
	if n == 1 {
		return "1 field"
	}
	return fmt.Sprintf("%d fields", n)
}

func (d *dialect) tooLong() string {
	if d.wholeLines {
		return fmt.Sprintf("the line is longer than %d bytes; raise max_record", d.maxRecord)
	}
	return fmt.Sprintf("the record is longer than %d bytes; look for a quote that is never closed, or raise max_record", d.maxRecord)
}

func notUTF8(raw []byte) string {
	return fmt.Sprintf(`the text is not UTF-8; add its encoding, such as encoding: "windows-1252": %s`, excerpt(view(raw)))
}

func unclosed(raw []byte) string { return "a quote is never closed: " + excerpt(view(raw)) }
