package main

import "github.com/pipec-dev/pipec/bench/dataset"

func init() {
	commands["jsonl"] = reportPeers
	jobsOf["jsonl"] = []job{{name: "logs", query: logs}, {name: "csv_to_jsonl", query: csvToJSONL}}
}

var logs = query{
	pipe:   "logs",
	inputs: []dataset.Table{dataset.Logs},
	sql:    `SELECT path, "user".plan AS plan, count(*) AS n, max(ms) AS slowest FROM logs WHERE status >= 500 GROUP BY ALL`,
	polars: `logs.filter(col.status >= 500).group_by("path", col.user.struct.field("plan")).agg(n=pl.len(), slowest=col.ms.max())`,
	result: unordered(text("path"), text("plan"), exact("n"), exact("slowest")),
}

var csvToJSONL = query{
	pipe:    "csv_to_jsonl",
	inputs:  []dataset.Table{dataset.Events},
	sql:     `FROM events`,
	polars:  `events`,
	toJSONL: true,
	result: unordered(text("id1"), text("id2"), text("id3"),
		exact("id4"), exact("id5"), exact("id6"), exact("v1"), exact("v2"), float("v3")),
}
