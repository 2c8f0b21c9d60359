package sorter

import (
	"github.com/pipec-dev/pipec/rt/mem"
	"github.com/pipec-dev/pipec/rt/row"
)

// SortingSize is the memory that SortRows takes for each row.
const SortingSize = 2 * entrySize

// SortRows stably orders the addresses of rows by their keys.
func SortRows(pool *mem.Pool, rows []row.Row) {
	block := pool.Get(len(rows) * SortingSize)
	defer pool.Put(block)
	entries := mem.View[entry](block, 2*len(rows))
	for i, r := range rows {
		entries[i] = entry{row.Prefix(keyOf(r), 0), r}
	}
	sortEntries(entries[:len(rows)], entries[len(rows):], 0)
	for i := range rows {
		rows[i] = entries[i].row
	}
}
