package main

import "github.com/pipec-dev/pipec/bench/dataset"

func init() {
	commands["wordcount"] = reportPeers
	jobsOf["wordcount"] = []job{{name: "wordcount", query: query{
		pipe:   "wordcount",
		inputs: []dataset.Table{dataset.Prose},
		sql:    `SELECT word, count(*) AS n FROM (SELECT unnest(string_split(line, ' ')) AS word FROM prose) GROUP BY word`,
		polars: `prose.select(word=col.line.str.split(" ")).explode("word").group_by("word").agg(n=pl.len())`,
		result: unordered(text("word"), exact("n")),
	}}}
}
