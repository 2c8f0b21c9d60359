package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pipec-dev/pipec/rt"
	"github.com/pipec-dev/pipec/rt/hive"
	"github.com/pipec-dev/pipec/rt/source"
	"github.com/pipec-dev/pipec/rt/source/files"
)

// Source reads some columns of the Parquet files at a path.
type Source struct {
	path    string
	columns []Column
	tests   []Test

	env   source.Env
	files []files.File

	// These are set if the job reads the path more than once.
	rereads *Rereads
	shared  *sharedInput
}

// NewSource returns a source of the columns that a job uses.
func NewSource(path string, columns []Column, tests ...Test) *Source {
	return &Source{path: path, columns: columns, tests: tests}
}

// Resolve implements source.Source.
func (s *Source) Resolve(env source.Env) (_ source.Extent, err error) {
	if s.env = env; s.rereads != nil {
		s.files, s.shared, err = s.rereads.find(env, s.path)
	} else {
		s.files, err = files.Find(env, s.path)
	}
	return files.Extent(s.files), err
}

// Splits implements source.Source. A split's Start and End number row groups.
func (s *Source) Splits(ctx context.Context, size int64) ([]source.Split, error) {
	var splits []source.Split
	for _, found := range s.files {
		if found.Stream() {
			return nil, fmt.Errorf("%s: a stream cannot be split", found.Name())
		}
		f, err := s.openFile(ctx, found)
		if err != nil {
			return nil, err
		}
		split, taken := source.Split{Path: found.Path, Line: 1}, int64(0)
		for i, group := range f.RowGroups {
			if taken >= size {
				splits = append(splits, split)
				split.Start, split.Line, taken = split.End, f.rowsBefore[i]+1, 0
			}
			split.End, taken = split.End+1, taken+group.TotalByteSize
		}
		splits = append(splits, split)
		f.close()
	}
	return splits, nil
}

// Open implements source.Source.
func (s *Source) Open(ctx context.Context, split *source.Split) (source.Scan[*Piece], error) {
	if err := s.checkUnchanged(); err != nil {
		return nil, err
	}
	opened := &scan{source: s, ctx: ctx, split: split, waiting: s.files, planner: s.newDecoders(nil)}
	if split != nil {
		at := slices.IndexFunc(s.files, func(f files.File) bool { return f.Path == split.Path })
		if at < 0 {
			return nil, fmt.Errorf("%s: the file is no longer there", split.Path)
		}
		opened.waiting = s.files[at : at+1]
	}
	return opened, nil
}

// file is an open file.
type file struct {
	*footer
	name       string
	content    io.ReaderAt
	size       int64
	close      func()
	readAhead  int
	rowsBefore []int64 // by row group
	// bindings says where each of the source's columns comes from.
	bindings []binding
	users    int
	long     sharedPages
}

// binding is a leaf, or if that is nil a partition's folder.
type binding struct {
	leaf   *leaf
	folder hive.Folder
}

func (s *Source) openFile(ctx context.Context, found files.File) (*file, error) {
	const localAhead, remoteAhead = 16 << 10, 2 << 20
	f, open := &file{name: found.Name(), size: found.Size, readAhead: localAhead, close: func() {}}, s.openInPlace
	if found.Remote() {
		f.readAhead = remoteAhead
	}
	if found.Stream() {
		open = s.openStream
	}
	if err := open(ctx, f, found); err != nil {
		return nil, err
	}
	var err error
	if f.footer, err = readFooter(f.content, f.size); err != nil {
		err = fmt.Errorf("%s: %w", f.name, err)
	} else {
		err = s.bind(f, found.Folders)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	var rows int64
	for i := range f.RowGroups {
		f.rowsBefore, rows = append(f.rowsBefore, rows), rows+f.RowGroups[i].NumRows
	}
	return f, nil
}

func (s *Source) openInPlace(ctx context.Context, f *file, found files.File) error {
	content, err := files.Open(ctx, s.env, found)
	if err == nil {
		f.content, f.close = content, func() { _ = content.Close() }
	}
	return err
}

// openStream reads a stream into memory, since the footer that explains it comes last.
func (s *Source) openStream(ctx context.Context, f *file, found files.File) error {
	if s.shared != nil && s.shared.streams[found.Path] != nil {
		f.content, f.size = s.shared.streams[found.Path], s.shared.streams[found.Path].Size()
		return nil
	}
	stream, err := files.Open(ctx, s.env, found)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	w := &workspace{reserve: s.env.Reserve}
	whole, err := w.takeWhole(stream)
	if err != nil {
		w.release()
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if f.content, f.size = whole, whole.Size(); s.shared == nil {
		f.close = w.release
	} else {
		s.shared.streams[found.Path] = whole
		s.env.AtEnd(w.release)
	}
	return nil
}

func (w *workspace) takeWhole(stream io.Reader) (*bytes.Reader, error) {
	var whole []byte
	for {
		have := len(whole)
		if err := resize(w, &whole, have+max(have/2, 64<<10)); err != nil {
			return nil, fmt.Errorf("a stream of Parquet is held as one record, unlike a file, and %w", errors.Unwrap(err))
		}
		n, err := io.ReadFull(stream, whole[have:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return bytes.NewReader(whole[:have+n]), nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (s *Source) bind(f *file, folders hive.Folders) error {
	for _, column := range s.columns {
		l, err := f.find(column.Name)
		folder, inFolder := folders.Find(column.Name)
		if inFolder && (l == nil || !folder.Named) {
			l, err = nil, nil
		} else if l == nil && err == nil {
			err = f.missing(column.Name)
		}
		if err != nil {
			return &rt.DataError{Path: f.name, Column: column.Name, Reason: err.Error()}
		}
		f.bindings = append(f.bindings, binding{l, folder})
	}
	return nil
}
