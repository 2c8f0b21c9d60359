package main

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/duck"
	"github.com/pipec-dev/pipec/bench/sweep"
)

// A digestReferee checks that outputs agree with the first, by the cheapest means that shows it: their text, a digest
// of their values, or their sorted rows.
type digestReferee struct {
	shape compare.Shape
	seed  maphash.Seed
	// first is the first output, set aside, and agreed holds the digests of the text of all that agree with it.
	first  string
	agreed []compare.Digest
}

// newDigestReferee takes the result's columns from DuckDB's view of the query.
func newDigestReferee(ctx context.Context, home string, j job, c sweep.Case) (_ *digestReferee, err error) {
	db, err := duck.Open(duck.InMemory)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	script := append([]string{"SET file_search_path = " + duck.String(home)}, duckDBViews(j)...)
	rows, err := db.QueryContext(ctx, strings.Join(script, ";")+"; SELECT column_name, column_type FROM (DESCRIBE "+j.sql+")")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.name, err)
	}
	kinds := map[string]compare.Kind{"BIGINT": compare.Whole, "DATE": compare.Date, "TIMESTAMP": compare.Timestamp, "DOUBLE": compare.Float}
	if c.Approximate {
		kinds["DOUBLE"] = compare.FloatAggregate
	}
	r := &digestReferee{shape: compare.Shape{Order: c.Order}, seed: maphash.MakeSeed()}
	for rows.Next() {
		var name, sqlType string
		if err := rows.Scan(&name, &sqlType); err != nil {
			return nil, err
		}
		r.shape.Columns = append(r.shape.Columns, compare.Column{Name: name, Kind: kinds[sqlType]})
	}
	return r, rows.Err()
}

func (r *digestReferee) inspect(ctx context.Context, _, output string) error {
	if info, err := os.Stat(output); err != nil {
		return err
	} else if !info.IsDir() {
		text, err := compare.TextDigest(output, r.shape, r.seed)
		if err != nil || slices.Contains(r.agreed, text) {
			return err
		}
		r.agreed = append(r.agreed, text)
	}
	if r.first == "" {
		aside := filepath.Join(filepath.Dir(output), "first")
		r.first = filepath.Join(aside, filepath.Base(output))
		return errors.Join(os.RemoveAll(aside), os.Mkdir(aside, 0o755), os.Rename(output, r.first))
	}
	want, wantErr := compare.ValueDigest(ctx, r.first, r.shape)
	got, gotErr := compare.ValueDigest(ctx, output, r.shape)
	if err := errors.Join(wantErr, gotErr); err != nil || got == want {
		return err
	}
	reference, err := compare.Load(ctx, r.first, r.shape)
	if err != nil {
		return err
	}
	return errors.Join(reference.Check(ctx, output), reference.Close())
}
