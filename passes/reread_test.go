package passes_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

func TestReread(t *testing.T) {
	few := map[string]func(int) int{"k": func(row int) int { return row % 50 }, "x": func(row int) int { return row % 1000 }}
	large, small := tables{"p": {5_000_000, few}}, tables{"p": {5000, few}}
	const (
		local     = `parquet("p.parquet")`
		bothSides = "q | join (q | group by j = k { t = avg(x) }) on k == j | group { u = sum(t + x) }"
	)
	for _, c := range []struct {
		name                     string
		data                     passes.Data
		source, shared, pipeline string
		scans                    int
	}{
		{"both sides of a join", large, local, "", bothSides, 2},
		{"with the filter", large, local, "| where x > 5", bothSides, 2},
		{"without data", nil, local, "", bothSides, 2},

		{"not a small file", small, local, "", bothSides, 1},
		{"not for a few rows", large, local, "| where x == 5", bothSides, 1},
		{"not where no side is kept", large, local, "", "q | group by k { n = count() } | merge (q | select k, n = x)", 1},
		{"not CSV, which may be a stream", large, `csv("p.csv")`, "", bothSides, 1},
		{"not from S3", large, `parquet("s3://b/p.parquet")`, "", bothSides, 1},
		{"not with a trap", large, `parquet("p.parquet", trap: "bad.jsonl")`, "", bothSides, 1},
		{"not a Go call", large, local, "| where Pure(x) > 5", bothSides, 1},
		{"not a named stage", large, local, `| where x > 5 with (name: "big")`, bothSides, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := strings.Join([]string{"source p = " + c.source + " { k int, x int }", "pipe q = p " + c.shared, c.pipeline + " | write log()"}, "\n")
			plan := optimised(t, text, passes.Options{Data: c.data})
			if scans := len(nodesOf[*ir.Scan](plan)); scans != c.scans {
				t.Errorf("%d scans in %s", scans, outline(plan.Roots[0]))
			}
		})
	}
}
