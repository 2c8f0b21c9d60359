package sink

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/pipec-dev/pipec/rt/vfs"
)

// Change is an output that is durable but not yet shown.
type Change interface {
	Publish() error
}

// Target is where a sink's bytes go. A job prepares all its targets before it
// publishes any.
type Target interface {
	io.Writer
	// Prepare makes what was written durable, without showing it.
	Prepare() error
	Change
	// Discard removes whatever has not been published. It is always called.
	Discard()
}

// Open returns the target for a path. A device or a pipe is written as rows
// come; any other path is replaced when the job succeeds.
func Open(files vfs.FS, path string) (Target, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return nil, errors.New("the path of a sink is empty")
	case strings.HasSuffix(path, "/") || err == nil && info.IsDir():
		return nil, fmt.Errorf("cannot write %s: it is a folder; name a file in it", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, cannotWrite(path, err)
	case err != nil || info.Mode().IsRegular():
		return stage(files, path, info)
	}
	file, err := files.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	return &stream{name: path, out: file, closer: file}, nil
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, vfs.Cause(err))
}

// Stream returns a target that passes bytes on as they come.
func Stream(name string, out io.Writer) Target { return &stream{name: name, out: out} }

// IsStream reports whether someone may be reading a target as it is written.
func IsStream(t Target) bool {
	_, is := t.(*stream)
	return is
}

type stream struct {
	name   string
	out    io.Writer
	closer io.Closer
}

func (s *stream) Write(p []byte) (int, error) {
	n, err := s.out.Write(p)
	return n, cannotWrite(s.name, err)
}

func (s *stream) Prepare() error {
	closer := s.closer
	if s.closer = nil; closer == nil {
		return nil
	}
	return cannotWrite(s.name, closer.Close())
}

func (s *stream) Publish() error { return nil }

func (s *stream) Discard() { _ = s.Prepare() }
