package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/duck"
)

type duckDB struct{ binary string }

func newDuckDB(ctx context.Context, h *harness) (duckDB, error) {
	binary, err := h.goBuild(ctx, h.root, "duckdb")
	return duckDB{binary}, err
}

func (d duckDB) command(_ context.Context, _ string, j job) ([]string, error) {
	var script []string
	if j.memory != "" {
		script = append(script,
			"SET memory_limit = "+duck.String(j.memory),
			"SET temp_directory = "+duck.String(outputFolder+"/spill"))
	}
	for _, table := range j.inputs {
		script = append(script, fmt.Sprintf("CREATE VIEW %s AS FROM %s", table.Name, duckDBScan(table)))
	}
	script = append(script, fmt.Sprintf("COPY (%s) TO %s", j.sql, duck.String(j.output())))
	return []string{d.binary, strings.Join(script, ";\n")}, nil
}

// duckDBScan declares the types, which spares DuckDB its sniffing pass.
func duckDBScan(table dataset.Table) string {
	if table.IsParquet() {
		return "read_parquet(" + duck.String(table.Path()) + ")"
	}
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, duck.String(column.Name)+": "+duck.String(string(column.Type)))
	}
	if table.IsJSONL() {
		return fmt.Sprintf("read_ndjson(%s, columns = {%s})", duck.String(table.Path()), strings.Join(columns, ", "))
	}
	return fmt.Sprintf("read_csv(%s, header = true, auto_detect = false, columns = {%s})",
		duck.String(table.Path()), strings.Join(columns, ", "))
}
