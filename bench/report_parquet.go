package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/bench/dataset"
)

func init() {
	commands["parquet"], jobsOf["parquet"] = reportPeers, parquetJobs
	allJobs = append(allJobs, parquetJobs...)

	commands["tpch-parquet"] = reportTPCH
	for _, j := range tpchJobs {
		j.query = j.overParquet(j.pipe)
		jobsOf["tpch-parquet"] = append(jobsOf["tpch-parquet"], j)
	}
}

var parquetJobs = []job{
	{name: "q1_parquet", query: tpchQ1.overParquet("q1_parquet")},
	{name: "q3_parquet", query: tpchQ3.overParquet("q3_parquet")},
	{name: "csv_to_parquet", query: query{
		pipe: "csv_to_parquet", toParquet: true, inputs: []dataset.Table{dataset.Events}, sql: "FROM events", polars: "events",
		result: unordered(text("id1"), text("id2"), text("id3"), exact("id4"), exact("id5"), exact("id6"), exact("v1"), exact("v2"), float("v3")),
	}},
}

// overParquet is the same query on Parquet files of the same rows.
func (q query) overParquet(pipe string) query {
	var inputs []dataset.Table
	for _, table := range q.inputs {
		inputs = append(inputs, table.AsParquet())
	}
	return q.over(pipe, inputs...)
}

// pipeFor returns a job's .pipe file, or a copy that reads Parquet where that reads the same tables from CSV.
func (h *harness) pipeFor(j job) (string, error) {
	source := filepath.Join(h.root, j.source())
	original, err := os.ReadFile(source)
	changed := string(original)
	for _, table := range j.inputs {
		if stem, ok := strings.CutSuffix(table.Path(), ".parquet"); ok {
			changed = strings.ReplaceAll(changed, `csv("`+stem+`.csv")`, `parquet("`+table.Path()+`")`)
		}
	}
	if err != nil || changed == string(original) {
		return source, err
	}
	source = filepath.Join(h.scratch, filepath.Base(source))
	return source, os.WriteFile(source, []byte(changed), 0o644)
}
