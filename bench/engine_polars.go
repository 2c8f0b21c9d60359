package main

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/bench/dataset"
)

const polarsPrelude = `from datetime import date
from decimal import Decimal
import polars as pl
from polars import col
`

var polarsTypes = map[dataset.Type]string{
	dataset.Text:    "pl.String",
	dataset.Int:     "pl.Int64",
	dataset.Float:   "pl.Float64",
	dataset.Date:    "pl.Date",
	dataset.Account: `pl.Struct({"plan": pl.String})`,
	dataset.Money:   "pl.Decimal(15, 2)",
}

type polars struct{ python string }

// newPolars finds a Python that has Polars, and installs one if there is none.
func newPolars(ctx context.Context, h *harness) (polars, error) {
	environment := filepath.Join(h.root, ".polars")
	installed := filepath.Join(environment, "bin", "python")
	for _, python := range []string{installed, "python3"} {
		// The interpreter's own path, so that no version manager's shim is timed.
		path, err := exec.CommandContext(ctx, python, "-c", "import polars, sys; print(sys.executable)").Output()
		if err == nil {
			return polars{strings.TrimSpace(string(path))}, nil
		}
	}
	log.Printf("installing Polars in %s", environment)
	err := runTool(ctx, h.root, "micromamba", "create", "-q", "-y", "-p", environment, "-c", "conda-forge", "python", "polars")
	if err != nil {
		return polars{}, fmt.Errorf("no Polars: install it for python3, or pass -engines pipec,duckdb: %w", err)
	}
	return polars{installed}, nil
}

func (p polars) command(_ context.Context, _ string, j job) ([]string, error) {
	script := polarsPrelude
	for _, table := range j.inputs {
		script += table.Name + " = " + polarsScan(table) + "\n"
	}
	// A sink runs the plan on the streaming engine.
	if j.toParquet {
		// Snappy, as the others write.
		script += fmt.Sprintf("(%s).sink_parquet(%q, compression='snappy')\n", j.polars, j.output())
	} else if j.toJSONL {
		script += fmt.Sprintf("(%s).sink_ndjson(%q)\n", j.polars, j.output())
	} else {
		script += fmt.Sprintf("(%s).sink_csv(%q)\n", j.polars, j.output())
	}
	return []string{p.python, "-c", script}, nil
}

func polarsScan(table dataset.Table) string {
	if table.IsParquet() {
		return fmt.Sprintf("pl.scan_parquet(%q)", table.Path())
	}
	var schema []string
	for _, column := range table.Columns {
		schema = append(schema, fmt.Sprintf("%q: %s", column.Name, polarsTypes[column.Type]))
	}
	if table.IsJSONL() {
		return fmt.Sprintf("pl.scan_ndjson(%q, schema={%s})", table.Path(), strings.Join(schema, ", "))
	}
	return fmt.Sprintf("pl.scan_csv(%q, schema={%s})", table.Path(), strings.Join(schema, ", "))
}
