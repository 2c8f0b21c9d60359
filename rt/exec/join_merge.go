package exec

import (
	"github.com/pipec-dev/pipec/rt/exchange"
	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sorter"
)

// sortingPort adds a side's rows to a merge join's sort, in which those of the
// right side are Flagged. All have the same tag, so no range ends within a key.
type sortingPort struct {
	*batchPort
	sorted *sorter.Writer
	kept   *sortedRuns
}

func (in *JoinInput) openSorting(w *Worker) *JoinWriter {
	j := in.join
	p := &sortingPort{sorted: j.cogroup.newWriter(w.stage.run), kept: &j.cogroup}
	p.batchPort = newBatchPort(w, func(page row.Page) {
		for r := page.Start; r < page.End; r = r.Next() {
			p.sorted.Key = j.spec.Key.Order(p.sorted.Key[:0], r)
			if outer := wrap(p.sorted, r); in == j.Right {
				outer.Flag()
			}
		}
	})
	return &JoinWriter{Appender: &p.Appender, port: p}
}

func (p *sortingPort) close() {
	p.batchPort.close()
	p.kept.keep(p.sorted)
}

// finishMerge walks both sides in key order, and pairs them a window of whole
// keys at a time. A window stays in the cache unless one key is very large.
func (j *Join) finishMerge(r *run) error {
	windowSize, sides := r.limits.taskSize/2, j.roles(j.Left)
	wanted := [2]bool{sides.build == unmatched, sides.probe == unmatched} // without a partner
	return j.cogroup.merge(r, j.node, func(w *Worker, batches func(func([]row.Row) bool)) {
		var left, right *exchange.Writer
		var lastKey []byte
		size := 0
		for rows := range batches {
			for i, outer := range rows {
				if standsAlone(rows, i) && !wanted[row.Bit(outer.Flagged(), 0)] {
					continue
				}
				key := outer.String(sorter.KeyField)
				if size >= windowSize && key != string(lastKey) {
					j.joinWindow(w, left, right)
					size = 0
				}
				if size == 0 {
					left = exchange.NewWriter(r.space, exchange.Level{}, r.limits.task/4)
					right = exchange.NewWriter(r.space, exchange.Level{}, r.limits.task/4)
				}
				if outer.Flagged() {
					right.Copy(unwrap(outer))
				} else {
					left.Copy(unwrap(outer))
				}
				if size += outer.Size(); size >= windowSize {
					lastKey = append(lastKey[:0], key...)
				}
			}
		}
		if size > 0 {
			j.joinWindow(w, left, right)
		}
	})
}

// standsAlone reports whether a sorted row's neighbours show that no other has its key.
func standsAlone(rows []row.Row, i int) bool {
	hash := unwrap(rows[i]).Hash()
	return i > 0 && i < len(rows)-1 && unwrap(rows[i-1]).Hash() != hash && unwrap(rows[i+1]).Hash() != hash
}

func (j *Join) joinWindow(w *Worker, left, right *exchange.Writer) {
	defer left.Release()
	defer right.Release()
	left.Finish()
	right.Finish()
	j.joinPartition(w, left.All(), right.All(), exchange.Level{})
}
