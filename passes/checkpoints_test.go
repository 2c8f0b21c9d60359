package passes_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

func TestInsertedCheckpoints(t *testing.T) {
	few := map[string]func(int) int{"k": func(row int) int { return row % 50 }, "x": func(row int) int { return row % 100 }}
	long := tables{"a": {100_000_000, few}, "b": {rows: 30_000_000}, "c": {rows: 1000}}
	short := tables{"a": {1_000_000, few}, "b": {rows: 300_000}}
	medium := tables{"a": {10_000_000, few}, "b": {rows: 5_000_000}}
	const (
		summed    = "group by k { t = sum(x) }"
		thenJoin  = " | join b on k == j"
		bothSides = "pipe p = a | where x < 20 and %\np | join (p | group by j = k { t = avg(x) }) on k == j | group { u = sum(t + x) }"
	)
	for _, c := range []struct {
		name     string
		data     passes.Data
		pipeline string
		reason   string // of the one checkpoint, if there is one
	}{
		{"a build side", long, "a | " + summed + thenJoin, "build side"},
		{"between stages", long, "a | where x < 5 | select k, x | merge (b | select k = j, x = y) | sort by k, x", "between long stages"},
		{"after Go calls", medium, "a | where Pure(n ?? 0) > 0 | " + summed + thenJoin, "spares a rerun"},
		{"both sides of a join", long, strings.Replace(bothSides, "%", "k > 1", 1), "both sides"},
		{"even if it cannot be reused", long, strings.Replace(bothSides, "%", "Impure(k) > 1", 1), "both sides"},

		{"not in a short job", short, "a | " + summed + thenJoin, ""},
		{"not for both sides in one", short, strings.Replace(bothSides, "%", "k > 1", 1), ""},
		{"not without data", nil, "a | " + summed + thenJoin, ""},
		{"not with nothing left to do", long, "a | " + summed + " | sort by k", ""},
		{"not of many rows", long, "a | sort by n", ""},
		{"not after an impure call", tables{"a": long["a"], "b": medium["a"]}, "a | where Impure(x) > 0 | " + summed + " | join b on k == j | sort by y", ""},
		{"not after a lookup", long, "a | lookup s on k | " + summed + thenJoin, ""},
		{"not after a put", long, "a | " + put + " | " + summed + thenJoin, ""},
		{"not before a limit", long, "a | where x < 1 | limit 5" + " | select k | merge (b | select k = j)", ""},
		{"not beside a written one", long, "a | " + summed + " | checkpoint" + thenJoin, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := optimised(t, sources+c.pipeline+" | write log()", passes.Options{Data: c.data})
			var reasons []string
			for _, n := range nodesOf[*ir.Checkpoint](plan) {
				if n.Inserted {
					reasons = append(reasons, n.Reasons...)
				}
			}
			if c.reason == "" && reasons != nil || c.reason != "" && (len(reasons) != 1 || !strings.Contains(reasons[0], c.reason)) {
				t.Errorf("%s\n%q", outline(plan.Roots[0]), reasons)
			}
		})
	}
}
