package passes

import "github.com/pipec-dev/pipec/ir"

// Data is what the passes may learn about the input that lies beside a job.
// It only ever steers the plan: the rows that a job gives do not depend on it,
// and a job that relies on an Order checks it.
type Data interface {
	// Sample describes a source's input, or gives nil if nothing is known.
	Sample(source *ir.Source) *Sample
	// Params holds the flag text of the params that were given.
	Params() map[string]string
}

// Sample is the size of a source's input and some of its rows.
type Sample struct {
	Bytes int64 // of all its files
	// Rows is the estimated number of rows in them, and RowBytes the mean length
	// of one. Both are 0 if no row could be read.
	Rows, RowBytes float64
	// Len is the number of sampled rows. Neighbours in the input are mostly
	// neighbours in the sample.
	Len int
	// Value returns a field of a sampled row, or nil if its text is bad.
	Value func(row int, field ir.Field) *ir.Const
	// Order is the order that the input's index claims, over the source's fields.
	Order []ir.SortKey
}

type noData struct{}

func (noData) Sample(*ir.Source) *Sample { return nil }

func (noData) Params() map[string]string { return nil }

// anyParams hides the order of each input whose path is not a constant.
type anyParams struct{ Data }

func (d anyParams) Sample(source *ir.Source) *Sample {
	sample := d.Data.Sample(source)
	if sample == nil || len(sample.Order) == 0 {
		return sample
	}
	if _, constant := textFileOf(source).Path.(*ir.Const); constant {
		return sample
	}
	unordered := *sample
	unordered.Order = nil
	return &unordered
}
