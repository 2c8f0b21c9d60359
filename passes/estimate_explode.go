package passes

import (
	"maps"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/eval"
)

const (
	guessedListLength = 4
	// maxSampledElements bounds the time spent on a sample of long lists.
	maxSampledElements = 4096
)

// explode takes the lists of the sampled rows to be typical.
func (e *estimator) explode(in profile, n *ir.Explode) profile {
	var elements []*ir.Const
	var lists, rows float64
	column := e.column(in, n.List)
	for _, row := range in.sample {
		list := column.value(row)
		if list == nil {
			continue
		}
		more := eval.Elements(list)
		if n.Left && len(more) == 0 {
			more = []*ir.Const{{Of: n.Element.Type, Null: true}}
		}
		lists, rows = lists+1, rows+float64(len(more))
		elements = append(elements, more[:min(len(more), maxSampledElements-len(elements))]...)
	}
	if lists == 0 {
		lists, rows = 1, guessedListLength
	}
	out := in
	out.rows, out.sample, out.columns = in.rows*rows/lists, nil, maps.Clone(in.columns)
	sample := make([]int, len(elements))
	for i := range sample {
		sample[i] = i
	}
	out.columns[n.Element.ID] = sampledColumn(n.Element.Type, out.rows, sample, func(i int) *ir.Const { return elements[i] })
	return out
}
