package probe

import (
	"context"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
	"github.com/pipec-dev/pipec/rt/csv"
	"github.com/pipec-dev/pipec/rt/jsonl"
)

func sampleJSONL(path string, options csv.Options, fields []ir.Field) *passes.Sample {
	input := jsonl.NewSource(path, options, textColumns(fields))
	return sampleText(input, len(fields), func() (rows []textRow, covered int64, err error) {
		batches, err := input.Sample(context.Background())
		for _, b := range batches {
			covered += b.Bytes
			for i := range b.Batch.Len() {
				rows = append(rows, func(field ir.Field) *ir.Const {
					if !b.Batch.Parse(i) {
						return nil
					}
					return parse(b.Batch, b.Batch.Field(i, b.Batch.Column(field.Index)), field.Column.Type)
				})
			}
		}
		return rows, covered, err
	})
}
