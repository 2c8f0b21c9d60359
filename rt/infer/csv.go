package infer

import (
	"context"
	records "encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/rt/csv"
)

// table is the first records of a file under one separator, from the first that is part of its table.
type table struct {
	separator rune
	skip      int // lines before rows[0]
	rows      [][]string
}

// findTable takes the commonest number of fields for the table's, and passes over titles.
func findTable(head string, separator rune) table {
	reader := records.NewReader(strings.NewReader(head))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	byWidth, best := map[int]*table{}, &table{}
	for {
		cells, err := reader.Read()
		if err != nil {
			return *best
		}
		t := byWidth[len(cells)]
		if t == nil && (filled(cells) == 0 || filled(cells) == 1 && len(cells) > 2 || cells[0] == "sep=") {
			continue
		} else if t == nil {
			line, _ := reader.FieldPos(0)
			t = &table{separator: separator, skip: line - 1}
			byWidth[len(cells)] = t
		}
		if t.rows = append(t.rows, cells); t.score() > best.score() {
			best = t
		}
	}
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// score prefers many rows, then many fields. Any text is a table of one column, so those rows count for less.
func (t *table) score() float64 {
	switch rows := float64(len(t.rows)); {
	case rows == 0:
		return 0
	case len(t.rows[0]) == 1:
		return rows / 4
	default:
		return rows + 1 - 1/float64(len(t.rows[0]))
	}
}

// startsWithData reports whether the first row has values, and in just the columns where the others do.
func (t *table) startsWithData() (typed bool) {
	tester := newTester()
	for i, cell := range t.rows[0] {
		var first, rest tally
		tester.add(&first, strings.TrimSpace(cell))
		for _, row := range t.rows[1:] {
			if text := strings.TrimSpace(row[i]); text != "" {
				tester.add(&rest, text)
			}
		}
		isValue := first.seen && first.open() != 0
		if !isValue && first.seen && cell != "" && rest.seen && rest.open() != 0 {
			return false
		}
		// Years often name columns.
		year, _ := strconv.Atoi(cell)
		typed = typed || isValue && (year < 1900 || year > 2100 || len(t.rows) > 1 && len(t.rows[1][i]) == len(cell))
	}
	return typed
}

func (in input) csv(ctx context.Context, head string) (Description, error) {
	var t table
	for _, separator := range ",;\t|" {
		if other := findTable(head, separator); other.score() > t.score() && (separator == ',' || len(other.rows[0]) > 1) {
			t = other
		}
	}
	if t.rows == nil {
		return Description{}, fmt.Errorf("%s: no header or row was found", in.path)
	}
	d, headers := Description{Connector: "csv"}, t.rows[0]
	in.options.Separator, in.options.Skip = string(t.separator), t.skip
	for i, header := range headers {
		headers[i] = strings.TrimSpace(header)
	}
	if t.startsWithData() {
		in.options.NoHeader, headers = true, make([]string, len(headers))
		d.Notes = append(d.Notes, "The first row reads as data. If it is a header, change header: false and name the columns.")
	} else if filled(headers) < len(headers) || len(slices.Compact(slices.Sorted(slices.Values(headers)))) < len(headers) {
		in.options.NoHeader, in.options.Skip = true, t.skip+1+strings.Count(strings.Join(headers, ""), "\n")
		d.Notes = append(d.Notes, "The header has blank or repeated names, so columns are read by position.")
	}
	if t.separator != ',' {
		d.Options = append(d.Options, Option{"sep", in.options.Separator, true})
	}
	if in.options.NoHeader {
		d.Options = append(d.Options, Option{Name: "header", Value: "false"})
	}
	if in.options.Skip > 0 {
		d.Options = append(d.Options, Option{Name: "skip", Value: strconv.Itoa(in.options.Skip)})
	}
	tallies, err := in.tallyCSV(ctx, headers)
	if err != nil {
		return d, err
	}
	options, columns := settle(tallies)
	for i := range columns {
		columns[i].Header = headers[i]
	}
	d.Options, d.Columns = append(d.Options, options...), columns
	return d, nil
}

func (in input) tallyCSV(ctx context.Context, headers []string) ([]*tally, error) {
	columns := make([]csv.Column, len(headers))
	for i, header := range headers {
		columns[i] = csv.Column{Name: header, Type: "string"}
	}
	parts := make([][]tally, workers())
	for i := range parts {
		parts[i] = make([]tally, len(columns))
	}
	err := read(ctx, in.env, csv.NewSource(in.path, in.options, columns), len(parts), func(worker int, b *csv.Batch) error {
		tester := newTester()
		for i := range columns {
			t, place := parts[worker][i], b.Column(i)
			for row := range b.Len() {
				text, _ := b.String(b.Field(row, place))
				if text = strings.TrimSpace(text); text != "" {
					tester.add(&t, text)
				} else if !t.nulls && !isBlank(b, row, len(columns)) {
					t.nulls = true
				}
			}
			parts[worker][i] = t
		}
		return nil
	})
	tallies := make([]*tally, len(columns))
	for i := range tallies {
		tallies[i] = new(tally)
		for _, part := range parts {
			tallies[i].merge(&part[i])
		}
	}
	return tallies, err
}

// isBlank reports whether a row is only separators, which a source with a column that needs a value drops.
func isBlank(b *csv.Batch, row, width int) bool {
	return width > 1 && len(b.Record(row)) == width-1
}
