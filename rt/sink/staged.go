package sink

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pipec-dev/pipec/rt/vfs"
)

// writebackSize is how often the system is asked to start writing, so that the
// final sync has little left to wait for.
const writebackSize = 8 << 20

// cachedSize is how much of a file's end stays in the page cache. Reusing the
// rest is faster than taking fresh pages, and evicts nobody's input.
const cachedSize = 64 << 20

// staged is a file that is written under a hidden name beside its final one.
type staged struct {
	files                     vfs.FS
	name                      string // as the job wrote it
	path, hidden              string
	file                      *vfs.File
	madeFolders               []string // deepest first
	written, started, dropped int64
}

// stage starts a replacement for a file. old describes it, if it exists.
func stage(files vfs.FS, name string, old fs.FileInfo) (Target, error) {
	s := &staged{files: files, name: name, path: Resolve(name)}
	if err := s.create(old); err != nil {
		s.Discard()
		return nil, cannotWrite(name, err)
	}
	return s, nil
}

// Resolve returns the absolute path that writing to path would reach, through
// any symbolic links, whether or not a file is there.
func Resolve(path string) string {
	const maxLinks = 40
	for range maxLinks {
		folder, base := filepath.Split(path)
		if real, err := filepath.EvalSymlinks(folder + "."); err == nil {
			folder = real + string(filepath.Separator)
		}
		target, err := os.Readlink(folder + base)
		if err != nil {
			path = folder + base
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = folder + target
		}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func (s *staged) create(old fs.FileInfo) error {
	folder := filepath.Dir(s.path)
	for missing := folder; missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		if _, err := os.Stat(missing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.madeFolders = append(s.madeFolders, missing)
	}
	if err := s.files.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	hidden := filepath.Join(folder, fmt.Sprintf(".pipec-%016x", rand.Uint64()))
	file, err := s.files.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	s.file, s.hidden = file, hidden
	if old == nil {
		return nil
	}
	return file.OS.Chmod(mode) // the umask has taken bits away
}

func (s *staged) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if s.written += int64(n); s.written-s.started >= writebackSize {
		end := s.written &^ (1<<20 - 1)
		startWriteback(s.file.OS, s.started, end-s.started)
		s.started = end
		if old := end - cachedSize; old > s.dropped {
			dropFromCache(s.file.OS, s.dropped, old-s.dropped)
			s.dropped = old
		}
	}
	return n, cannotWrite(s.name, err)
}

func (s *staged) Prepare() error {
	file := s.file
	s.file = nil
	return cannotWrite(s.name, syncAndClose(file))
}

func syncAndClose(file *vfs.File) error {
	err := file.Sync()
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}

func (s *staged) Publish() error {
	if err := s.files.Rename(s.hidden, s.path); err != nil {
		return cannotWrite(s.name, err)
	}
	changed := append([]string{s.path}, s.madeFolders...)
	s.hidden, s.madeFolders = "", nil
	for _, entry := range changed {
		if err := syncFolder(s.files, filepath.Dir(entry)); err != nil {
			return cannotWrite(s.name, err)
		}
	}
	return nil
}

func syncFolder(files vfs.FS, path string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be synced there
	}
	folder, err := files.Open(path)
	if err != nil {
		return err
	}
	return syncAndClose(folder)
}

// Discard ignores errors: the job has already failed, for a better reason.
func (s *staged) Discard() {
	if s.file != nil {
		_ = s.file.Close()
	}
	if s.hidden != "" {
		_ = s.files.Remove(s.hidden)
	}
	for _, folder := range s.madeFolders {
		_ = s.files.Remove(folder) // fails, rightly, unless it is empty
	}
}
