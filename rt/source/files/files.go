// Package files finds and opens the files that a source's path names: local or
// remote, plain or compressed.
package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/rt/access"
	"github.com/pipec-dev/pipec/rt/hive"
	"github.com/pipec-dev/pipec/rt/index"
	"github.com/pipec-dev/pipec/rt/source"
)

// Stdin is the path of standard input.
const Stdin = "-"

// File is one input.
type File struct {
	Path string
	Size int64 // as stored, or source.UnknownSize
	// Folders may hold the values of declared columns.
	Folders hive.Folders

	version string
	decoder *access.Decoder
}

// Name is what messages call the file.
func (f File) Name() string {
	if f.Path == Stdin {
		return "<stdin>"
	}
	return f.Path
}

// Remote reports whether each read of the file is a request to a server.
func (f File) Remote() bool { return access.IsRemote(f.Path) }

// Compressed reports whether the file's bytes have to be decompressed.
func (f File) Compressed() bool { return f.decoder != nil }

// Sequential reports whether the file's text is to be read in order, through an Ahead.
func (f File) Sequential() bool { return f.Remote() || f.Compressed() }

// Stream reports whether the file can be read only once, from its start.
func (f File) Stream() bool { return f.Size == source.UnknownSize }

// Expand lists, in name order, the files of a path: Stdin, a file, a folder
// with the folders below it, or a glob. No match is an error.
func Expand(path string) ([]File, error) {
	if path == Stdin {
		return []File{{Path: path, Size: source.UnknownSize}}, nil
	}
	roots := []string{path}
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path, "*?[") {
		if roots, err = filepath.Glob(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// As in a shell, a wildcard does not match a leading dot.
		if !strings.HasPrefix(filepath.Base(path), ".") {
			roots = slices.DeleteFunc(roots, func(root string) bool { return filepath.Base(root)[0] == '.' })
		}
	}
	var found []File
	for _, root := range roots {
		var err error
		if found, err = appendTree(found, root, nil); err != nil {
			return nil, err
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: no files match", path)
	}
	slices.SortFunc(found, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return found, nil
}

// appendTree follows links; above holds the folders that lead to path.
func appendTree(found []File, path string, above []fs.FileInfo) ([]File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(found, File{Path: path, Size: info.Size()}), nil
	case !info.IsDir():
		return append(found, File{Path: path, Size: source.UnknownSize}), nil
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return nil, fmt.Errorf("%s: links to a folder that holds it", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() == index.FileName {
			if err := checkParts(path); err != nil {
				return nil, err
			}
		}
		if hive.Hidden(entry.Name()) {
			continue
		}
		if found, err = appendTree(found, filepath.Join(path, entry.Name()), append(above, info)); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// checkParts fails if a folder lacks a part that its index lists, since reading
// the rest would lose rows without a word.
func checkParts(folder string) error {
	listing, err := index.Read(folder)
	if err != nil {
		return fmt.Errorf("%w; to read the files without it, name them with a glob such as %s", err, filepath.Join(folder, "*.csv"))
	}
	for _, part := range listing.Parts {
		if _, err := os.Stat(filepath.Join(folder, part.File)); errors.Is(err, fs.ErrNotExist) {
			return index.Stale(folder, part.File+" is missing")
		}
	}
	return nil
}

// Extent sums up files.
func Extent(all []File) source.Extent {
	var extent source.Extent
	for _, f := range all {
		if f.Remote() {
			extent.Objects = append(extent.Objects, f.Path+" "+f.version)
		} else if f.Path != Stdin {
			extent.Paths = append(extent.Paths, f.Path)
		}
		extent.Files = append(extent.Files, source.File{Path: f.Path, Version: f.version, Size: f.Size})
		extent.Bytes += f.Size
	}
	if slices.ContainsFunc(all, File.Stream) {
		extent.Bytes = source.UnknownSize
	}
	return extent
}
