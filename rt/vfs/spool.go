package vfs

import (
	"cmp"
	"sync"

	"github.com/pipec-dev/pipec/rt/serial"
)

const (
	// SpoolBlock is the size of one write to the disk.
	SpoolBlock = 1 << 20
	// A file's first bytes go through the page cache, so a small one is quick to read back.
	spoolHead = 16 * SpoolBlock
	// Room is allocated ahead, since writes that extend a file take turns.
	spoolAhead = 64 * SpoolBlock
	// directAlignment is the coarsest alignment that a Spool can give a direct write.
	directAlignment = 4 << 10
)

// Spool lets several goroutines write one new file, which is then synced. The
// page cache takes one writer at a time and costs more than making the rows, so
// a large file goes past it: writers copy into a ring of blocks, and each full
// block is written in the background.
type Spool struct {
	file *File
	head int64
	lend func() ([]byte, error)

	mu        serial.SinkLock
	changed   sync.Cond
	headDone  int64  // bytes of the head that have been written
	ring      []byte // once the file has outgrown its head
	slots     []spoolSlot
	allocated int64
	flights   sync.WaitGroup
	err       error
}

type spoolSlot struct {
	start  int64 // the offset of the block that it is gathering
	filled int
}

// NewSpool returns a Spool for an empty file, or nil if its file system cannot
// write past the cache. lend gives page-aligned memory for whole blocks.
func NewSpool(file *File, lend func() ([]byte, error)) *Spool {
	if !writesDirect(file.OS) {
		return nil
	}
	s := &Spool{file: file, head: spoolHead, lend: lend}
	s.changed.L = &s.mu
	return s
}

// WriteAt may wait for the bytes before offset, so each part of the file must be
// handed out in order and written once.
func (s *Spool) WriteAt(p []byte, offset int64) (done int, err error) {
	if offset < s.head {
		cache := serial.Sink.Enter()
		done, err = s.file.WriteAt(p[:min(int64(len(p)), s.head-offset)], offset)
		cache.Leave()
		s.report(err, func() { s.headDone += int64(done) })
	}
	for n := 0; done < len(p) && err == nil; done += n {
		n, err = s.gather(p[done:], offset+int64(done))
	}
	return done, err
}

// gather copies as much of p as belongs to one block.
func (s *Spool) gather(p []byte, offset int64) (int, error) {
	within := int(offset % SpoolBlock)
	i, err := s.await(offset - int64(within))
	if err != nil {
		return 0, err
	}
	n := copy(s.block(i)[within:], p)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots[i].filled += n; s.slots[i].filled == SpoolBlock {
		s.send(i)
	}
	return n, nil
}

func (s *Spool) block(slot int) []byte { return s.ring[slot*SpoolBlock:][:SpoolBlock] }

// await returns the slot of the block at an offset, once earlier blocks have left it.
func (s *Spool) await(start int64) (slot int, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.err == nil; s.waitForDisk() {
		if s.headDone < s.head {
			continue
		}
		if s.ring == nil {
			if s.err = s.leaveCache(); s.err != nil {
				break
			}
		}
		if slot = int((start - s.head) / SpoolBlock % int64(len(s.slots))); s.slots[slot].start == start {
			break
		}
	}
	return slot, s.err
}

func (s *Spool) waitForDisk() {
	defer serial.Disk.Enter().Leave()
	s.changed.Wait()
}

// report records the end of a write, for those who wait on it.
func (s *Spool) report(err error, update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update()
	s.err = cmp.Or(s.err, err)
	s.changed.Broadcast()
}

func (s *Spool) leaveCache() (err error) {
	if s.ring, err = s.lend(); err != nil {
		return err
	}
	s.allocated = s.head
	for i := range len(s.ring) / SpoolBlock {
		s.slots = append(s.slots, spoolSlot{start: s.head + int64(i)*SpoolBlock})
	}
	s.flights.Go(func() { startWriteback(s.file.OS, 0, s.head) })
	goDirect(s.file.OS)
	return nil
}

// send writes a slot's block in the background, and then gives the slot to a later one.
func (s *Spool) send(i int) {
	slot := s.slots[i]
	from := s.allocated
	s.allocated = max(from, slot.start/spoolAhead*spoolAhead+spoolAhead)
	more := s.allocated - from
	s.flights.Go(func() {
		if more > 0 {
			allocate(s.file.OS, from, more)
		}
		size := (slot.filled + directAlignment - 1) &^ (directAlignment - 1)
		clear(s.block(i)[slot.filled:size])
		_, err := s.file.WriteAt(s.block(i)[:size], slot.start)
		s.report(err, func() { s.slots[i] = spoolSlot{start: slot.start + int64(len(s.ring))} })
	})
}

// Finish writes what is left of a file of the given size. It does not sync it.
func (s *Spool) Finish(size int64) error {
	if s.Wait(); s.ring == nil || s.err != nil {
		return s.err
	}
	for i := range s.slots {
		if s.slots[i].filled > 0 {
			s.send(i)
			break
		}
	}
	s.Wait()
	return cmp.Or(s.err, s.file.Truncate(size))
}

// Wait returns once the file and the lent memory are no longer in use.
func (s *Spool) Wait() {
	defer serial.Disk.Enter().Leave()
	s.flights.Wait()
}
