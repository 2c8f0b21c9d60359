package exec

import (
	"cmp"

	"github.com/pipec-dev/pipec/rt/sink"
)

// Partition takes the folders, such as "day=2024-01-31/", of the row that is
// about to be appended. A partition's rows come one after another.
func (b *Buffer) Partition(folders []byte) {
	if b.Key = folders[:0]; string(folders) == b.partition {
		return
	}
	if len(b.Text) > 0 {
		b.submit(false)
	}
	b.partition = string(folders)
}

// writePartition takes a buffer of a partitioned sink.
func (p *partWriter) writePartition(c chunk, buffer []byte) (int, error) {
	if p.file == nil || c.partition != p.latest.partition {
		if err := p.endPartition(); err != nil {
			return 0, err
		}
		if err := p.startFile(c.partition+p.partName(0), p.header); err != nil {
			return 0, err
		}
		p.latest = c
	}
	return p.file.Write(buffer)
}

func (p *partWriter) endPartition() error {
	if p.file == nil {
		return nil
	}
	return p.file.Prepare()
}

func (s *Write) prepareFolder() (sink.Change, error) {
	p := s.parts
	if !s.spec.Partitioned {
		return p.folder, p.prepare()
	}
	if err := p.endPartition(); err != nil {
		return nil, err
	}
	return p.folder, p.folder.Prepare()
}

func (s *FolderSpec) extension() string { return cmp.Or(s.Extension, ".csv") }
