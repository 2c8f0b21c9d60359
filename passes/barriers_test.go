package passes_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

const (
	trap  = ` with (trap: "bad.jsonl")`
	put   = "put_if_absent s { id = k, v = x }"
	count = "group { t = count() }"
)

func TestBarriers(t *testing.T) {
	testRewrites(t, []rewrite{
		{"a trapped filter stays", "a | sort by x | where k > 1" + trap, "a | sort by x | where k > 1"},
		{"no filter passes a trap", "a | set p = div(1, x)" + trap + " | where k > 1", "a | set p = div(1, x) | where k > 1"},
		{"no limit passes a trap", "a | sort by x | set p = div(1, x)" + trap + " | limit 2", "a | sort by x | set p = div(1, x) | limit 2"},
		{"a trap computes what is unused", "a | set p = div(1, x)" + trap + " | select k", "a | set p = div(1, x)"},
		{"no filter passes a put", "a | " + put + " | where k > 1 | " + count, ""},
		{"no limit passes a put", "a | sort by x | " + put + " | limit 2", "a | sort by x | " + put + " | top 2 by position"},
		{"an unused put stays", "a | " + put + " | " + count, ""},
		{"no filter passes a checkpoint", "a | checkpoint | where k > 1", ""},
		{"no limit passes a checkpoint", "a | sort by x | checkpoint | limit 2", ""},
		{"a filter passes a lookup", "a | lookup s on k | where x > 1", "a | where x > 1 | lookup s on k"},
		{"not one on its entry", "a | lookup s on k | where v > 1", ""},
		{"a filter passes an output", "a | output sorted by k | where x > 1", "a | where x > 1 | output sorted by k"},
		{"a filter passes a rebalance", "a | rebalance | where x > 1", "a | where x > 1 | rebalance"},
		{"not one that calls Go", "a | rebalance | where Pure(x) > 1", ""},
		{"a filter with parallelism stays", "a | sort by x | where k > 1 with (parallelism: 2)", "a | sort by x | where k > 1"},
		{"a limit with parallelism stays", "a | sort by x | limit 2 with (parallelism: 2)", "a | sort by x | limit 2"},
	})
}

func TestGoCallsRunNoMoreOftenThanWritten(t *testing.T) {
	testRewrites(t, []rewrite{
		{"not copied into a filter", "a | set p = try(Impure(x)) | where p > 1", ""},
		{"not copied by a projection", "a | set p = Impure(x) | set q = p + p", ""},
		{"not below a join", "a | join b on k == j | where try(Impure(x)) > 1", "[a; b] join on k == j | where try(Impure(x)) > 1"},
		{"not below a group", "a | group by k { t = count() } | where Pure(k) > 1", ""},
		{"not to a join's other side", "a | where k == try(Impure(1)) | join b on k == j", "[a | where k == try(Impure(1)); b] join on k == j"},
		{"pure calls are equal", "a | sort by Pure(x) | sort by Pure(x)", "a | sort by Pure(x)"},
		{"others are not", "a | sort by Impure(x) | sort by Impure(x)", ""},
	})
}

func TestPruningAtBarriers(t *testing.T) {
	for pipeline, want := range map[string]string{
		"a | where div(1, k) > 1" + trap + " | select k":                         "k x n f",
		`source d = csv("d.csv", trap: "t") { p int, q int }` + "\nd | select p": "p q",
		"a | checkpoint | select k":                                              "k",
		"a | " + put + " | select n":                                             "k x n",
		"a | output sorted by x | select k":                                      "k x",
	} {
		if got := names(nodesOf[*ir.Scan](planOf(t, pipeline))[0]); got != want {
			t.Errorf("%s: reads %s, want %s", pipeline, got, want)
		}
	}
}

func TestOptionsSurvive(t *testing.T) {
	for _, option := range []string{`name: "mine"`, "parallelism: 3"} {
		for _, pipeline := range []string{
			"a | set p = k + 1 @ | set q = p + 1",
			"a | select k, x, n, f @",
			"a | cross join b | where k == j @",
			"a | sort by k @ | " + count,
			"a | sort by k | sort by k @",
			"a | sort by k | limit 2 @",
			"a | output sorted by k @ | join b on k == j",
			"a | rebalance by k @ | " + put,
			"a | cross join b @ | join c on k == i and j == z",
		} {
			pipeline = strings.Replace(pipeline, "@", "with ("+option+")", 1)
			if plan := ir.Format(planOf(t, pipeline)); !strings.Contains(plan, option) {
				t.Errorf("%s lost its option:\n%s", pipeline, plan)
			}
		}
	}
}

func TestBuildSideWithoutData(t *testing.T) {
	const file, stream = `csv("f.csv")`, "go()"
	for _, c := range []struct {
		left, leftHint, right, rightHint string
		want                             ir.Side
	}{
		{stream, "", stream, "", ir.RightSide},
		{file, "", stream, "", ir.LeftSide},
		{stream, "", file, "", ir.RightSide},
		{stream, " with (rows: 100)", stream, "", ir.LeftSide},
		{stream, " with (rows: 900000000)", stream, "", ir.RightSide},
		{stream, " with (rows: 100)", stream, " with (rows: 1000)", ir.LeftSide},
	} {
		text := "source l = " + c.left + " { k int }" + c.leftHint + "\nsource r = " + c.right + " { j int }" + c.rightHint +
			"\nl | join r on k == j | write log()"
		if join := nodesOf[*ir.Join](optimised(t, text, passes.Options{}))[0]; join.Build != c.want || !join.Pinned {
			t.Errorf("%s\nbuilds the %s side, pinned: %v", text, join.Build, join.Pinned)
		}
	}
}
