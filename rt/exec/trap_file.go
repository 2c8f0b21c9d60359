package exec

import (
	"encoding/binary"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pipec-dev/pipec/rt/row"
	"github.com/pipec-dev/pipec/rt/sorter"
)

// A trapped row is stored as one string, which is also its order key: a word
// for the rank of its trap, a word for its position, and then its line.
const (
	trapKeyField = sorter.KeyField
	trapKeyAt    = (trapKeyField + 1) * row.WordSize
	trapLineAt   = 2 * row.WordSize
)

func appendTrapKey(key []byte, rank int, position int64, line []byte) []byte {
	return append(row.OrderInt(row.OrderWord(key, uint64(rank)), position), line...)
}

// trapFile is the file of some traps. Their records are sorted on the way, so
// that it does not depend on how the work was shared out or scheduled.
type trapFile struct {
	path   string
	sorted *Sort
	write  *Write
	traps  map[int]*Trap // by rank
}

// trapFile finds or adds the file at a path.
func (p *Plan) trapFile(path string) *trapFile {
	for _, file := range p.trapFiles {
		if filepath.Clean(file.path) == filepath.Clean(path) {
			return file
		}
	}
	name := "trap to " + path
	file := &trapFile{path: path, traps: map[int]*Trap{}, write: p.AddWrite(WriteSpec{Name: name, Path: path, Ordered: true})}
	file.sorted = p.AddSort(SortSpec{Name: name}, file.copyRows, file.write)
	p.trapFiles = append(p.trapFiles, file)
	return file
}

// replay takes records from a checkpoint.
func (f *trapFile) replay(w *Worker, rows []row.Row) error {
	sorted := f.sorted.Writer(w)
	for _, r := range rows {
		sorted.Add(r.Size()).CopyFrom(r)
	}
	return nil
}

func (f *trapFile) copyRows(w *Worker, rows []row.Row) error {
	out := f.write.Buffer(w)
	for _, r := range rows {
		key := r.String(trapKeyField)
		trap := f.traps[int(binary.BigEndian.Uint64([]byte(key[:row.WordSize])))]
		// Only here are an earlier run's records counted along with this one's.
		if trap.count.written.Add(1) > trap.spec.Max && trap.spec.Limited {
			trap.count.exceeded.Store(true)
			return trap.checkCount()
		}
		out.EndRow(append(out.Text, key[trapLineAt:]...))
	}
	out.rows = 0 // they count as trapped, not as written
	w.stage.run.rowsTrapped.Add(int64(len(rows)))
	return nil
}

// reportTraps tells the user of the trapped rows, once their files are published.
func (r *run) reportTraps() error {
	for _, file := range r.plan.trapFiles {
		place := file.path
		if place == standardStream {
			place = "standard output"
		}
		for _, rank := range slices.Sorted(maps.Keys(file.traps)) {
			trap := file.traps[rank]
			rows, noun := trap.count.written.Load(), "rows"
			if rows == 1 {
				noun = "row"
			}
			if rows > 0 && trap.spec.CountsWith == nil {
				r.config.Log.WarnContext(r.ctx, fmt.Sprintf("%s trapped %d %s in %s", trap.owner(), rows, noun, place),
					"trap", trap.spec.Name, "rows", rows, "path", file.path)
			}
		}
	}
	return nil
}
