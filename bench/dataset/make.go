package dataset

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/bench/duck"
)

// A product with an odd number and an xor with a right shift are both bijections on 62 bits, so scrambled keys match
// exactly where the originals do, and fit a signed 64-bit integer.
const macros = `
	CREATE MACRO draw(n, field, bound) AS hash(16 * n + field) % bound;
	CREATE MACRO times62(x, odd) AS ((x::HUGEINT * odd) & 4611686018427387903)::BIGINT;
	CREATE MACRO fold62(x) AS xor(x, x >> 31);
	CREATE MACRO scramble(x) AS times62(fold62(times62(x, 4354685564936845355)), 1499201580859392235);`

// Make writes those of the tables that are missing under root. Scale multiplies their row counts.
func Make(ctx context.Context, root string, scale float64, tables []Table) error {
	return MakeSeeded(ctx, root, scale, 0, tables)
}

// MakeSeeded is Make for tables whose values depend on a seed.
func MakeSeeded(ctx context.Context, root string, scale float64, seed int, tables []Table) (err error) {
	missing := slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return exists(root, t) })
	if len(missing) == 0 {
		return nil
	}
	folder := filepath.Join(root, Folder)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(folder, ".making-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	// On disk, because TPC-H at a large scale outgrows memory.
	db, err := duck.Open(filepath.Join(scratch, "tables.duckdb"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := prepare(ctx, db, scale, seed, missing); err != nil {
		return err
	}
	for _, table := range missing {
		if exists(root, table) { // listed twice
			continue
		}
		// Renamed once whole, so that an interrupted run leaves nothing that looks finished.
		name, _, isGlob := strings.Cut(table.File, "/*")
		draft, final := filepath.Join(scratch, name), filepath.Join(folder, name)
		log.Printf("making %s", final)
		if _, err := db.ExecContext(ctx, duck.Copy(table.query, draft, table.copyOptions)); err != nil {
			return fmt.Errorf("making %s: %w", final, err)
		}
		if isGlob {
			if err := scatter(draft); err != nil {
				return err
			}
		}
		if err := os.Rename(draft, final); err != nil {
			return err
		}
	}
	return nil
}

func prepare(ctx context.Context, db *sql.DB, scale float64, seed int, tables []Table) error {
	script := macros + fmt.Sprintf("CREATE MACRO scaled(n) AS (n * %g::DOUBLE)::BIGINT; CREATE MACRO seed() AS %d;", scale, seed) + sweepMacros
	if slices.ContainsFunc(tables, func(t Table) bool { return t.fromTPCH }) {
		log.Printf("generating TPC-H at scale %g", scale)
		script += fmt.Sprintf("CALL dbgen(sf = %g);", scale)
	}
	_, err := db.ExecContext(ctx, script)
	return err
}

func exists(root string, table Table) bool {
	return len(table.Files(root)) > 0
}
