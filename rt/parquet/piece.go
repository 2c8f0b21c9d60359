package parquet

import (
	"errors"
	"fmt"

	"github.com/pipec-dev/pipec/rt"
)

// decoders is a set of a source's columns, and the batch that they fill.
type decoders struct {
	workspace *workspace
	columns   []column
	batch     Batch

	file *file
	// stored numbers the columns that are read from the file, not from its folders.
	stored []int
}

func (s *Source) newDecoders(reserve func(int) error) *decoders {
	d := &decoders{workspace: &workspace{reserve: reserve}, batch: Batch{columns: s.columns, vectors: make([]vectors, len(s.columns))}}
	for i, column := range s.columns {
		d.columns = append(d.columns, newColumn(d.workspace, column.Type, &d.batch.vectors[i]))
	}
	return d
}

func (d *decoders) bind(f *file) error {
	d.file, d.batch.path, d.stored = f, f.name, d.stored[:0]
	for i, from := range f.bindings {
		declared := d.batch.columns[i]
		if from.leaf == nil {
			d.batch.vectors[i].setAll(from.folder, declared.Type)
			continue
		}
		if err := d.columns[i].bind(from.leaf); err != nil {
			return &rt.DataError{Path: f.name, Column: declared.Name, Reason: err.Error()}
		}
		d.stored = append(d.stored, i)
	}
	return nil
}

func (d *decoders) mayHold(group int, tests []Test) bool {
	for _, test := range tests {
		if d.file.bindings[test.column].leaf != nil && !d.columns[test.column].mayHold(d.file, &d.file.RowGroups[group], test) {
			return false
		}
	}
	return true
}

// each does something to every stored column.
func (d *decoders) each(do func(column) error) error {
	for _, i := range d.stored {
		if err := do(d.columns[i]); err != nil {
			return d.explain(d.batch.columns[i].Name, err)
		}
	}
	return nil
}

func (d *decoders) explain(column string, err error) error {
	if errors.As(err, new(readError)) || errors.As(err, new(memoryError)) {
		return fmt.Errorf("%s: column %q: %w", d.file.name, column, err)
	}
	if !errors.As(err, new(unsupportedError)) {
		err = damaged(err)
	}
	return &rt.DataError{Path: d.file.name, Column: column, Reason: err.Error()}
}

// Piece is one worker's reader, and the rows that it took last.
type Piece struct {
	*decoders
	scan *scan
	span span
	// group and row are where the columns stand in their file.
	group, row int
}

// Next implements source.Reader.
func (p *Piece) Next() (number int, _ *Piece, err error) {
	number, p.span, err = p.scan.take(p.span.file)
	return number, p, err
}

// Len returns the number of rows.
func (p *Piece) Len() int { return p.span.end - p.span.start }

// Batches turns a kernel that takes a batch into one that takes a piece.
func Batches[Worker any](kernel func(Worker, *Batch) error) func(Worker, *Piece) error {
	return func(w Worker, p *Piece) error {
		err := p.seek()
		for err == nil && p.row < p.span.end {
			if err = p.fill(); err == nil {
				err = kernel(w, &p.batch)
			}
		}
		return err
	}
}

// seek goes to the piece's first row. Within a row group it only moves forward, and keeps the dictionaries.
func (p *Piece) seek() error {
	to := p.span
	if to.file != p.file {
		if err := p.bind(to.file); err != nil {
			return err
		}
		p.group = -1
	}
	if to.group != p.group {
		if err := p.each(func(c column) error { return c.start(to.file, &to.file.RowGroups[to.group]) }); err != nil {
			return err
		}
		p.group, p.row = to.group, 0
	}
	rows := to.start - p.row
	if p.row = to.start; rows == 0 {
		return nil
	}
	return p.each(func(c column) error { return c.skip(rows) })
}

func (p *Piece) fill() error {
	rows := min(p.span.end-p.row, BatchRows)
	err := p.each(func(c column) error {
		ready, err := c.ready()
		rows = min(rows, ready)
		return err
	})
	if err != nil {
		return err
	}
	p.batch.rows, p.batch.first = rows, p.file.rowsBefore[p.group]+int64(p.row)
	p.row += rows
	return p.each(func(c column) error { return c.fill(rows) })
}
