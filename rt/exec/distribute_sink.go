package exec

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/pipec-dev/pipec/rt/abort"
	"github.com/pipec-dev/pipec/rt/cluster"
	"github.com/pipec-dev/pipec/rt/sink"
	"github.com/pipec-dev/pipec/rt/vfs"
)

// sinkSpec readies a sink for tasks' pieces.
func (c *coordinator) sinkSpec(s *Write) sinkSpec {
	if table, ok := s.target.(Table); ok {
		return sinkSpec{Encoding: table.Encoding()}
	}
	if s.destination().Path == "" {
		return sinkSpec{}
	}
	if c.scratch[s] == nil {
		scratch, err := sink.OpenScratch(c.config.Files, s.spec.Path)
		abort.On(err)
		c.scratch[s], c.atEnd = scratch, append(c.atEnd, scratch.Discard)
	}
	return sinkSpec{Scratch: cluster.Text(c.scratch[s].Path())}
}

// assemble gives a sink the pieces of a stage's tasks.
func (c *coordinator) assemble(s *Write, stage int, reports []report) {
	blocks := cluster.Spool{Storage: c.config.Spill}
	defer blocks.Close()
	channel := s.channel()
	if c.scratch[s] == nil && slices.ContainsFunc(reports, func(r report) bool { return r.Pieces[channel].Chunks != nil }) {
		abort.On(c.driver.Fetch(cluster.Channel{Stage: stage, Channel: channel}, blocks.Add))
	}
	byTask := map[int][]cluster.Held{}
	for _, origin := range blocks.Origins(channel) {
		byTask[int(origin[0].Task)] = origin
	}
	for _, r := range reports {
		if p := r.Pieces[channel]; p.File == "" {
			c.copyPiece(s, p, &blockReader{from: &blocks, blocks: byTask[r.Task]})
		} else {
			c.copyFile(s, p)
		}
	}
}

func (c *coordinator) copyFile(s *Write, p piece) {
	file, err := c.config.Files.Open(string(p.File))
	abort.On(s.lostPiece(err))
	defer func() {
		_ = file.Close()                          // it was only read
		_ = c.config.Files.Remove(string(p.File)) // else it goes with its folder
	}()
	c.copyPiece(s, p, file)
}

func (s *Write) lostPiece(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: cannot read back what a task wrote: %w", s.spec.Name, vfs.Cause(err))
}

func (c *coordinator) copyPiece(s *Write, p piece, from io.Reader) {
	var got piece
	for _, described := range p.Chunks {
		chunk := described.chunk()
		for left := int(described.Size); left > 0; chunk.rows = 0 {
			size := left
			if s.spec.Container == nil {
				size = min(left, flushSize)
			}
			c.buffer, left = slices.Grow(c.buffer[:0], size)[:size], left-size
			_, err := io.ReadFull(from, c.buffer)
			abort.On(s.lostPiece(err))
			abort.On(context.Cause(c.ctx))
			got.sum(c.buffer)
			if s.parts != nil {
				s.parts.announce(c.buffer, chunk)
			}
			_, err = s.write(c.buffer)
			abort.On(err)
		}
	}
	if got.Checksum != p.Checksum {
		abort.On(s.lostPiece(errOtherRows))
	}
}

// blockReader reads the content of some blocks.
type blockReader struct {
	from         *cluster.Spool
	blocks       []cluster.Held
	room, unread []byte
}

func (r *blockReader) Read(p []byte) (n int, err error) {
	if len(r.unread) == 0 {
		if len(r.blocks) == 0 {
			return 0, io.EOF
		}
		r.room, err = r.from.Content(r.room, r.blocks[0])
		r.blocks, r.unread = r.blocks[1:], r.room
	}
	n = copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, err
}
