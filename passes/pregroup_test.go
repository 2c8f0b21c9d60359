package passes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

func TestGroupBeforeJoin(t *testing.T) {
	repeating := tables{"a": {1_000_000, map[string]func(int) int{"k": func(row int) int { return row % 100 }}}, "b": {rows: 100}}
	unique := tables{"a": {rows: 1_000_000}, "b": {rows: 1_000_000}}
	for _, c := range []struct {
		name     string
		data     passes.Data
		pipeline string
		groups   int
	}{
		{"counts", repeating, "b | left join a on j == k | group by y { p = count(), q = count(n) }", 2},
		{"extremes of the left side", repeating, "a | join b on k == j | group by y { p = min(x), q = max(n) }", 2},

		{"not where keys do not repeat", unique, "a | join b on k == j | group by y { p = count() }", 1},
		{"not without data", nil, "a | join b on k == j | group by y { p = count() }", 1},
		{"not a sum that may overflow", repeating, "a | join b on k == j | group by y { p = sum(x) }", 1},
		{"not by a column of that side", repeating, "a | join b on k == j | group by x { p = count() }", 1},
		{"not over both sides", repeating, "a | join b on k == j | group by y { p = max(x), q = count(m) }", 1},
		{"not under a condition", repeating, "b | left join a on j == k and x > y | group by y { p = count() }", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := optimised(t, sources+c.pipeline+" | write log()", passes.Options{Data: c.data})
			if groups := len(nodesOf[*ir.Group](plan)); groups != c.groups {
				t.Error(outline(plan.Roots[0]))
			}
		})
	}
}

func TestGroupBeforeJoinKeepsResults(t *testing.T) {
	many := strings.Repeat("[1, 5], [1, null], [2, null], [null, 3], [3, 7], [9, 1], ", 20)
	declared := "source a = rows(" + many + "[1, 2]) { k int?, n int? } with (rows: 1000000)\n" +
		"source b = rows([1, 1], [1, 2], [2, 2], [3, 1], [4, 1], [5, 8], [null, 2]) { j int?, y int }\n"
	for _, join := range []string{"b | join a on j == k", "b | left join a on j == k", "a | left join b on j is k", "a | full join b on j == k"} {
		text := declared + join + " | group by y { p = count(), q = count(n), r = min(n), s = max(n) } | sort by y | write log()"
		plan := optimised(t, text, passes.Options{})
		got, want := new(interpreter).sinks(plan), new(interpreter).sinks(checked(t, text))
		if len(nodesOf[*ir.Group](plan)) != 2 || !slices.Equal(got[0], want[0]) {
			t.Errorf("%s\n got %q\nwant %q", outline(plan.Roots[0]), got, want)
		}
	}
}
