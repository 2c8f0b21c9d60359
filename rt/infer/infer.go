// Package infer works out how to read files, from all of their content. It is in
// rt so that a small program can link it with a client that pipec itself lacks.
package infer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/rt/access"
	"github.com/pipec-dev/pipec/rt/access/gz"
	"github.com/pipec-dev/pipec/rt/access/zst"
	"github.com/pipec-dev/pipec/rt/csv"
	"github.com/pipec-dev/pipec/rt/lines"
	"github.com/pipec-dev/pipec/rt/source"
	"github.com/pipec-dev/pipec/rt/source/files"
)

// Description is the makings of a source declaration.
type Description struct {
	Connector string
	Options   []Option
	Columns   []Column
	// Notes are what the data leaves in doubt.
	Notes []string
}

// Option is an option of the connector. Its value is a string if Quoted is set.
type Option struct {
	Name, Value string
	Quoted      bool
}

// Column is a column as the data names it, with its type as a .pipe file spells it.
type Column struct {
	Header, Type string
	Note         string
}

// input is the files of a path, and what is known so far about how to read them.
type input struct {
	path    string
	env     source.Env
	options csv.Options
}

// Files describes the files of a path: a file, a glob or a folder. remote may be nil.
func Files(ctx context.Context, path string, remote access.Remote) (d Description, err error) {
	in := input{path: path, env: source.Env{Means: access.Means{Decoders: []access.Decoder{gz.Decoder(), zst.Decoder()}, Remote: remote}}}
	found, err := files.Find(in.env, path)
	if err != nil {
		return d, err
	}
	if slices.ContainsFunc(found, files.File.Stream) {
		return d, fmt.Errorf("%s is a stream, which can be read only once; save it to a file", path)
	}
	magic, err := in.magic(ctx, found[0])
	switch {
	case err != nil:
	case magic == "PAR1":
		d, err = in.parquet(ctx, found)
	default:
		if !found[0].Compressed() {
			in.env.Means.Compression = compressionOf(magic)
		}
		d, err = in.text(ctx)
	}
	if err == nil && len(d.Columns) == 0 {
		err = fmt.Errorf("%s: no columns were found", path)
	}
	d.addFolders(found)
	return d, err
}

func (in input) magic(ctx context.Context, f files.File) (string, error) {
	content, err := files.Open(ctx, in.env, f)
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(content, 4))
	return string(start), errors.Join(err, content.Close())
}

func compressionOf(magic string) access.Compression {
	switch {
	case strings.HasPrefix(magic, access.GzipMagic):
		return access.Gzip
	case magic == access.ZstdMagic:
		return access.Zstd
	}
	return ""
}

// text describes CSV or JSON Lines.
func (in input) text(ctx context.Context) (d Description, err error) {
	head, err := in.head(ctx)
	switch start := strings.TrimSpace(head); {
	case err != nil:
	case start == "":
		err = fmt.Errorf("%s: the file is empty", in.path)
	case start[0] == '{' || start[0] == '[' && strings.HasPrefix(strings.TrimSpace(start[1:]), "{"):
		d, err = in.jsonl(ctx)
	default:
		d, err = in.csv(ctx, head)
	}
	if err != nil && in.options.Encoding == "" && strings.Contains(err.Error(), "is not UTF-8") {
		in.options.Encoding = "windows-1252"
		d, err = in.text(ctx)
		d.Options = append(d.Options, Option{"encoding", in.options.Encoding, true})
		d.Notes = append(d.Notes, "The text is not UTF-8, and does not say what it is: check the encoding.")
	} else if format := in.env.Means.Compression; format != "" {
		d.Options = append(d.Options, Option{Name: "compression", Value: string(format)})
	}
	return d, err
}

// head returns the first lines.
func (in input) head(ctx context.Context) (string, error) {
	const wanted = 200
	var head strings.Builder
	var first string
	count := 0
	err := read(ctx, in.env, lines.NewSource(in.path, in.options), 1, func(_ int, b *lines.Batch) error {
		for row := range b.Len() {
			path, _ := b.Locate(row)
			if count++; count == 1 {
				first = path
			}
			if count > wanted || path != first {
				return io.EOF
			}
			head.WriteString(b.Record(row) + "\n")
		}
		return nil
	})
	return strings.ReplaceAll(strings.ReplaceAll(head.String(), "\r\n", "\n"), "\r", "\n"), err
}

// read hands each batch to one of the workers, until visit returns an error or io.EOF.
func read[B any](ctx context.Context, env source.Env, from source.Source[B], workers int, visit func(worker int, batch B) error) error {
	if _, err := from.Resolve(env); err != nil {
		return err
	}
	scan, err := from.Open(ctx, nil)
	if err != nil {
		return err
	}
	var (
		group  sync.WaitGroup
		mu     sync.Mutex
		failed int // the first piece with an error
	)
	for worker := range workers {
		group.Go(func() {
			for reader, going := scan.NewReader(), true; going; {
				piece, batch, fault := reader.Next()
				if fault == nil {
					fault = visit(worker, batch)
				}
				mu.Lock()
				if fault != nil && !errors.Is(fault, io.EOF) && (err == nil || piece < failed) {
					err, failed = fault, piece
				}
				going = fault == nil && err == nil
				mu.Unlock()
			}
		})
	}
	group.Wait()
	return errors.Join(err, scan.Close())
}

func workers() int { return runtime.GOMAXPROCS(0) }

// addFolders adds the columns that only partition folders hold.
func (d *Description) addFolders(found []files.File) {
	if len(found) == 0 {
		return
	}
	for _, folder := range found[0].Folders {
		if folder.Named || slices.ContainsFunc(d.Columns, func(c Column) bool { return strings.EqualFold(c.Header, folder.Name) }) {
			continue
		}
		var values tally
		tester := newTester()
		for _, f := range found {
			if own, ok := f.Folders.Find(folder.Name); ok && !own.Null() {
				tester.add(&values, own.Text)
			} else {
				values.nulls = true
			}
		}
		d.Columns = append(d.Columns, Column{Header: folder.Name, Type: values.plainType()})
	}
}
