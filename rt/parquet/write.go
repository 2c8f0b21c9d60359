package parquet

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// A row group ends with the block that reaches either limit.
const (
	groupRows                    = 120 << 10
	minGroupBytes, maxGroupBytes = 256 << 10, 32 << 20
	// groupOverhead is how many times its values' size a row group takes while it is encoded.
	groupOverhead = 3
)

// writer gathers blocks into row groups, has each encoded on a goroutine, and
// writes them in order. Those goroutines only compute, so a writer may be dropped at any time.
type writer struct {
	*Format
	out        io.Writer
	parallel   int
	groupBytes int

	filling  *rowGroup
	encoding []*rowGroup // oldest first
	offset   int64
	meta     format.FileMetaData
}

// NewWriter returns a writer of one file, which takes whole blocks from
// Transpose. It uses about the given memory, and at most as many goroutines as workers.
func (f *Format) NewWriter(out io.Writer, workers, memory int) io.WriteCloser {
	const fairGroupBytes = 4 << 20
	parallel := min(workers, max(memory/groupOverhead/fairGroupBytes-1, 1))
	return &writer{Format: f, out: out, parallel: parallel, groupBytes: min(max(memory/groupOverhead/(parallel+1), minGroupBytes), maxGroupBytes)}
}

func (w *writer) Write(blocks []byte) (int, error) {
	for rest := (skimmer{rest: blocks}); len(rest.rest) > 0; {
		if w.filling == nil {
			w.filling = w.newGroup()
		}
		if w.filling.add(&rest); w.filling.rows >= groupRows || w.filling.bytes >= w.groupBytes {
			if err := w.endGroup(); err != nil {
				return 0, err
			}
		}
	}
	return len(blocks), nil
}

func (f *Format) newGroup() *rowGroup {
	if len(f.spare) == 0 {
		return &rowGroup{columns: make([]gathered, len(f.columns)), done: make(chan error, 1), encoder: encoder{codec: f.codec}}
	}
	g := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	return g
}

func (w *writer) endGroup() error {
	g := w.filling
	w.filling, w.encoding = nil, append(w.encoding, g)
	go func() { g.done <- g.encode(w.columns) }()
	return w.flush(w.parallel)
}

// flush writes row groups until at most keep are being encoded.
func (w *writer) flush(keep int) error {
	for len(w.encoding) > keep {
		g := w.encoding[0]
		w.encoding = w.encoding[1:]
		if err := <-g.done; err != nil {
			return err
		}
		if err := w.emit(g.out); err != nil {
			return err
		}
		start := w.offset - int64(len(g.out))
		group := format.RowGroup{Columns: g.chunks, NumRows: int64(g.rows), FileOffset: start, TotalCompressedSize: int64(len(g.out)), Ordinal: int16(len(w.meta.RowGroups))}
		for i := range group.Columns {
			meta := &group.Columns[i].MetaData
			if meta.DataPageOffset += start; meta.Encoding[len(meta.Encoding)-1] == format.RLEDictionary {
				meta.DictionaryPageOffset += start
			}
			group.TotalByteSize += meta.TotalUncompressedSize
		}
		w.meta.RowGroups, w.meta.NumRows = append(w.meta.RowGroups, group), w.meta.NumRows+group.NumRows
		g.clear()
		w.spare = append(w.spare, g)
	}
	return nil
}

func (w *writer) emit(data []byte) error {
	if w.offset == 0 {
		if _, err := io.WriteString(w.out, magic); err != nil {
			return err
		}
		w.offset = int64(len(magic))
	}
	w.offset += int64(len(data))
	_, err := w.out.Write(data)
	return err
}

// Close writes the last rows and the footer.
func (w *writer) Close() error {
	if w.filling != nil {
		if err := w.endGroup(); err != nil {
			return err
		}
	}
	if err := w.flush(0); err != nil {
		return err
	}
	w.meta.Version, w.meta.CreatedBy, w.meta.Schema = 1, "pipec version 1", w.schema
	if w.meta.RowGroups == nil {
		w.meta.RowGroups = []format.RowGroup{}
	}
	for range w.columns {
		w.meta.ColumnOrders = append(w.meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	footer, err := marshal(&w.meta)
	if err != nil {
		return err
	}
	return w.emit(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}

// rowGroup is rows on their way into a file.
type rowGroup struct {
	columns     []gathered
	rows, bytes int

	encoder
	chunks []format.ColumnChunk // with offsets into out
	done   chan error
}

// gathered is a column of a row group, with the places at which its pages end.
type gathered struct {
	strip
	cuts []cut
}

// cut counts what comes before a place between two rows.
type cut struct{ rows, levels, bytes int }

// add takes one block.
func (g *rowGroup) add(block *skimmer) {
	const pageRows, pageBytes = 32 << 10, 256 << 10
	before, rows := len(block.rest), int(block.uvarint())
	for i := range g.columns {
		c := &g.columns[i]
		var last cut
		if len(c.cuts) > 0 {
			last = c.cuts[len(c.cuts)-1]
		}
		if g.rows-last.rows >= pageRows || len(c.values)-last.bytes >= pageBytes {
			c.endPage(g.rows)
		}
		c.reps, c.defs, c.values = append(c.reps, block.sized()...), append(c.defs, block.sized()...), append(c.values, block.sized()...)
	}
	g.rows, g.bytes = g.rows+rows, g.bytes+before-len(block.rest)
}

func (c *gathered) endPage(rows int) {
	c.cuts = append(c.cuts, cut{rows, max(rows, len(c.defs)), len(c.values)})
}

func (g *rowGroup) encode(columns []written) error {
	for i := range columns {
		g.columns[i].endPage(g.rows)
		meta, err := g.encodeChunk(&columns[i], &g.columns[i])
		if err != nil {
			return err
		}
		g.chunks = append(g.chunks, format.ColumnChunk{MetaData: meta})
	}
	return nil
}

func (g *rowGroup) clear() {
	for i := range g.columns {
		g.columns[i].clear()
		g.columns[i].cuts = g.columns[i].cuts[:0]
	}
	g.rows, g.bytes, g.chunks, g.out = 0, 0, nil, g.out[:0]
}
