package probe

import (
	"context"
	"math/big"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/eval"
	"github.com/pipec-dev/pipec/passes"
	"github.com/pipec-dev/pipec/rt/csv"
	"github.com/pipec-dev/pipec/rt/source"
	"github.com/pipec-dev/pipec/rt/value"
)

const (
	// A sample is at most this many runs of neighbouring rows.
	sampleRuns, runLength = 16, 64
	// headerAllowance is how much of an input may be unread, yet its rows all seen.
	headerAllowance = 1 << 10
)

type csvRow struct {
	batch *csv.Batch
	index int
}

func sampleCSV(path string, options csv.Options, fields []ir.Field) *passes.Sample {
	columns := make([]csv.Column, len(fields))
	for i, f := range fields {
		t := f.Column.Type
		columns[i] = csv.Column{Name: f.Column.Name, Header: f.Header, Type: t.NotNull().String(), Nullable: t.Nullable}
	}
	input := csv.NewSource(path, options, columns)
	extent, err := input.Resolve(source.Env{})
	if err != nil || extent.Bytes == source.UnknownSize {
		return nil
	}
	sample := &passes.Sample{Bytes: extent.Bytes}
	batches, err := input.Sample(context.Background())
	if err != nil {
		return sample
	}

	var rows []csvRow
	var covered int64
	for _, b := range batches {
		covered += b.Bytes
		for i := range b.Batch.Len() {
			rows = append(rows, csvRow{b.Batch, i})
		}
	}
	if covered == 0 {
		return sample
	}
	sample.Rows = float64(len(rows))
	sample.RowBytes = float64(covered) / sample.Rows
	if extent.Bytes-covered > headerAllowance {
		sample.Rows = float64(extent.Bytes) / sample.RowBytes
	}
	rows = thin(rows)
	sample.Len = len(rows)
	// Several passes ask for the same few fields.
	parsed := make([][]*ir.Const, len(fields))
	sample.Value = func(row int, field ir.Field) *ir.Const {
		if parsed[field.Index] == nil {
			parsed[field.Index] = make([]*ir.Const, len(rows))
			for i, r := range rows {
				parsed[field.Index][i] = r.value(field)
			}
		}
		return parsed[field.Index][row]
	}
	return sample
}

// thin keeps evenly spaced runs of the rows, to bound the time spent on them.
func thin(rows []csvRow) []csvRow {
	if len(rows) <= sampleRuns*runLength {
		return rows
	}
	kept := make([]csvRow, 0, sampleRuns*runLength)
	for run := range sampleRuns {
		kept = append(kept, rows[run*len(rows)/sampleRuns:][:runLength]...)
	}
	return kept
}

func (r csvRow) value(field ir.Field) *ir.Const {
	in, t := r.batch, field.Column.Type
	f := in.Field(r.index, in.Column(field.Index))
	v := &ir.Const{Of: t, Null: t.Nullable && in.Null(f)}
	if v.Null {
		return v
	}
	var ok bool
	integer := func(n int64, valid bool) { v.Int, ok = big.NewInt(n), valid }
	switch t.Kind {
	case ir.String:
		v.Text, ok = in.String(f)
	case ir.Bytes:
		v.Text, ok = in.Bytes(f)
	case ir.List:
		v.Text, ok = in.List(f, t.Encoding(), new(value.Scratch))
	case ir.Float:
		v.Float, ok = in.Float(f)
	case ir.Int:
		integer(in.Int(f))
	case ir.Date:
		integer(in.Date(f))
	case ir.Timestamp:
		integer(in.Timestamp(f))
	case ir.Bool:
		truth, valid := in.Bool(f)
		integer(value.BoolToInt(truth), valid)
	case ir.Decimal:
		if wide, valid := in.Wide(f, t.Precision, t.Scale); valid {
			// Plain text undoes the source's own decimal and thousands marks.
			parsed, err := eval.Parse(string(value.AppendWide(nil, wide, t.Scale)), t)
			v, ok = parsed, err == nil
		}
	}
	if !ok {
		return nil
	}
	return v
}
