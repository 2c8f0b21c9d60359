package cluster

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/pipec-dev/pipec/rt"
)

// Spool holds blocks in a spill file, and gives them back in the order of their
// origins. So what a task does with them never depends on how they arrived.
type Spool struct {
	Storage rt.SpillStorage

	file   rt.SpillFile
	size   int64
	blocks []Held
	room   []byte
}

// Held is a block in a Spool.
type Held struct {
	Header
	offset int64
}

// Add takes a copy of a block.
func (s *Spool) Add(block []byte) (err error) {
	if s.file == nil {
		if s.file, err = s.Storage.Create(); err != nil {
			return err
		}
	}
	s.blocks, s.size = append(s.blocks, Held{ParseHeader(block), s.size}), s.size+int64(len(block))
	_, err = s.file.Write(block)
	return err
}

// AddAll takes the blocks of a stream.
func (s *Spool) AddAll(from io.Reader) (err error) {
	for err == nil {
		if s.room, err = ReadBlock(s.room, from); err == io.EOF { //nolint:errorlint // it is not wrapped
			return nil
		} else if err == nil {
			err = s.Add(s.room)
		}
	}
	return err
}

// Origins lists the blocks of a channel, those of each task together and in sequence.
func (s *Spool) Origins(channel int) (origins [][]Held) {
	slices.SortFunc(s.blocks, func(a, b Held) int {
		return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Sequence, b.Sequence))
	})
	var last Held
	for _, b := range s.blocks {
		if int(b.Channel) != channel {
			continue
		}
		if origins == nil || b.Stage != last.Stage || b.Task != last.Task {
			origins = append(origins, nil)
		}
		origins[len(origins)-1], last = append(origins[len(origins)-1], b), b
	}
	return origins
}

// Content unpacks a block, into room if that is large enough.
func (s *Spool) Content(room []byte, b Held) ([]byte, error) {
	size := HeaderSize + int(b.Size)
	s.room = slices.Grow(s.room[:0], size)[:size]
	if n, err := s.file.ReadAt(s.room, b.offset); n < size {
		return nil, fmt.Errorf("cannot read a task's input back: %w", err)
	}
	return Unpack(room, s.room)
}

// Close discards the blocks.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
	*s = Spool{Storage: s.Storage}
}
