package exec

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/pipec-dev/pipec/rt/abort"
	"github.com/pipec-dev/pipec/rt/cluster"
	"github.com/pipec-dev/pipec/rt/vfs"
)

// sinkSpec tells a task how to write its piece of a sink.
type sinkSpec struct {
	// Scratch is the folder for pieces. Without one they travel as blocks.
	Scratch cluster.Text
	// Encoding is a table's.
	Encoding []byte
}

// piece is the bytes that one attempt at a task has made for a sink. The
// coordinator passes those of the attempts that count on to the sink, in order.
type piece struct {
	File     cluster.Text // empty if it travels as blocks
	Chunks   []pieceChunk
	Checksum uint32
}

// pieceChunk is a chunk of so many bytes, in a message.
type pieceChunk struct {
	Size, Rows, Segment    int64
	Part                   int
	First, Last, Partition cluster.Text
	KeysHidden             bool
}

func (c pieceChunk) chunk() chunk {
	return chunk{segment{c.Part, c.Segment}, c.Rows, string(c.First), string(c.Last), c.KeysHidden, string(c.Partition)}
}

func (p *piece) sum(bytes []byte) {
	p.Checksum = crc32.Update(p.Checksum, crc32.MakeTable(crc32.Castagnoli), bytes)
}

// pieceWriter stands in for a sink's target in a task.
type pieceWriter struct {
	piece
	write *Write
	// One of these is set, unless the task only samples.
	scratch string
	blocks  *outbox

	files vfs.FS
	file  *vfs.File
}

func (t *task) openPiece(s *Write) *pieceWriter {
	spec := t.Sinks[s.channel()]
	w := &pieceWriter{write: s, files: t.config.Files}
	switch {
	case t.Purpose == toSample:
	case spec.Scratch != "":
		w.scratch = string(spec.Scratch)
	default:
		w.blocks = &outbox{to: &t.output, channel: s.channel(), partition: t.Index % t.Partitions, buffer: make([]byte, 0, t.blockSize(1)/2)}
	}
	if table, ok := s.target.(Table); ok {
		abort.On(table.UseEncoding(spec.Encoding))
	} else {
		abort.On(s.chooseEncoder())
	}
	if s.isFolder() {
		s.parts = s.newPartWriter(nil)
	}
	s.piece = w
	return w
}

// Write takes one of the sink's buffers.
func (w *pieceWriter) Write(buffer []byte) (int, error) {
	var c chunk
	if w.write.parts != nil {
		c = w.write.parts.announced(buffer)
	}
	w.describe(c, len(buffer))
	w.sum(buffer)
	switch {
	case w.blocks != nil:
		return len(buffer), abort.Catch(func() { w.blocks.add(buffer) })
	case w.scratch == "":
		return len(buffer), nil
	case w.file == nil:
		if err := w.create(); err != nil {
			return 0, w.explain(err)
		}
	}
	n, err := w.file.Write(buffer)
	return n, w.explain(err)
}

// describe joins a buffer to the chunk before it, unless a container needs it whole.
func (w *pieceWriter) describe(c chunk, size int) {
	if len(w.Chunks) > 0 && w.write.spec.Container == nil {
		if last := &w.Chunks[len(w.Chunks)-1]; last.chunk().segment == c.segment && string(last.Partition) == c.partition {
			last.Size, last.Rows = last.Size+int64(size), last.Rows+c.rows
			last.Last, last.KeysHidden = cluster.Text(c.last), last.KeysHidden || c.keysHidden
			return
		}
	}
	w.Chunks = append(w.Chunks, pieceChunk{
		Size: int64(size), Rows: c.rows, Segment: c.number, Part: c.part, KeysHidden: c.keysHidden,
		First: cluster.Text(c.first), Last: cluster.Text(c.last), Partition: cluster.Text(c.partition),
	})
}

// create makes a file that a coordinator of another user can read too. See sink.Scratch.
func (w *pieceWriter) create() (err error) {
	const mode = 0o644
	path := filepath.Join(w.scratch, rand.Text())
	if w.file, err = w.files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return fmt.Errorf("%w (every machine must see %s at that path)", vfs.Cause(err), filepath.Dir(w.scratch))
	}
	w.File = cluster.Text(path)
	return w.file.Chmod(mode)
}

func (w *pieceWriter) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", w.write.spec.Path, vfs.Cause(err))
}

// finish does not sync the file: the coordinator checks it, and syncs its own copy.
func (w *pieceWriter) finish() piece {
	if w.blocks != nil {
		w.blocks.flush()
	}
	if file := w.file; file != nil {
		w.file = nil
		abort.On(w.explain(file.Close()))
	}
	return w.piece
}

// release ignores errors: the coordinator removes whatever is left.
func (w *pieceWriter) release(remove bool) {
	if w.file != nil {
		_ = w.file.Close()
	}
	if remove && w.File != "" {
		_ = w.files.Remove(string(w.File))
	}
}
