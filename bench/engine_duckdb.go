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
	// DuckDB takes a CSV file that it has not sniffed for tiny, and would then try every pair of an as-of join.
	script := []string{"SET asof_loop_join_threshold = 0"}
	if j.memory != "" {
		script = append(script,
			"SET memory_limit = "+duck.String(j.memory),
			"SET temp_directory = "+duck.String(outputFolder+"/spill"))
	}
	script = append(append(script, duckDBViews(j)...), duck.Copy(j.sql, j.output(), j.copyOptions))
	return []string{d.binary, strings.Join(script, ";\n")}, nil
}

func duckDBViews(j job) (statements []string) {
	for _, table := range j.inputs {
		statements = append(statements, fmt.Sprintf("CREATE VIEW %s AS FROM %s", table.Name, duckDBScan(table)))
	}
	return statements
}

// duckDBScan declares the types, which spares DuckDB its sniffing pass.
func duckDBScan(table dataset.Table) string {
	if table.IsParquet() {
		return "read_parquet(" + duck.String(table.Path()) + ")"
	}
	if table.IsPartitioned() {
		last := table.Columns[len(table.Columns)-1]
		table.Columns = table.Columns[:len(table.Columns)-1]
		table.ScanOptions += fmt.Sprintf(", hive_partitioning = true, hive_types = {%s: %s}", duck.String(last.Name), duck.String(string(last.Type)))
	}
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, duck.String(column.Name)+": "+duck.String(string(column.Type)))
	}
	if table.IsJSONL() {
		return fmt.Sprintf("read_ndjson(%s, columns = {%s})", duck.String(table.Path()), strings.Join(columns, ", "))
	}
	return fmt.Sprintf("read_csv(%s, header = %t, auto_detect = false, columns = {%s}%s)",
		duck.String(table.Glob()), !table.IsLines(), strings.Join(columns, ", "), table.ScanOptions)
}
