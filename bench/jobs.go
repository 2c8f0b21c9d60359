package main

import (
	"cmp"

	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/dataset"
)

// A job is one task, stated for each engine.
type job struct {
	name string
	// memory is the limit that the job runs under, if any.
	memory string
	// answer is a file that holds the right result, if one is known.
	answer string
	query
}

// A query is what a job computes. Both sql and polars refer to the inputs by their names.
type query struct {
	// pipe names pipec's side, jobs/NAME.pipe, which writes out/NAME.csv.
	pipe   string
	inputs []dataset.Table
	sql    string
	// polars is a Python expression that gives a LazyFrame, with the names in polarsPrelude.
	polars string
	result compare.Shape
	// toParquet makes the output out/NAME.parquet.
	toParquet bool
	// toJSONL makes it out/NAME.jsonl.
	toJSONL bool
	// suffix ends the output's name in place of ".csv", and copyOptions are DuckDB's for writing it.
	suffix, copyOptions string
}

const spillMemory = "200MiB"

var allJobs = []job{
	{name: "filter", query: filter},
	{name: "group_few", query: groupFew},
	{name: "group_many", query: groupMany},
	{name: "join_wide", query: joinWide},
	{name: "join_shuffled", query: joinWide.over("join_shuffled",
		dataset.ShuffledLineitem, dataset.ShuffledOrders, dataset.ShuffledCustomer)},
	{name: "sort", query: sortRecords},
	{name: "q1_csv", query: tpchQ1},
	{name: "q3_csv", query: tpchQ3},
	{name: "sort_spill", query: sortRecords, memory: spillMemory},
	{name: "group_spill", query: groupMany, memory: spillMemory},
	{name: "join_spill", query: joinWide, memory: spillMemory},
}

// over is the same query on other files.
func (q query) over(pipe string, inputs ...dataset.Table) query {
	q.pipe, q.inputs = pipe, inputs
	return q
}

func (q query) source() string { return "jobs/" + q.pipe + ".pipe" }

func (q query) output() string {
	if q.toJSONL {
		return outputFolder + "/" + q.pipe + ".jsonl"
	}
	if q.toParquet {
		return outputFolder + "/" + q.pipe + ".parquet"
	}
	return outputFolder + "/" + q.pipe + cmp.Or(q.suffix, ".csv")
}
