package passes_test

import "testing"

func TestPushdownThroughExplode(t *testing.T) {
	testRewrites(t, []rewrite{
		{"other columns", "a | explode e = [k, x] | where e > 1 and k > 2", "a | where k > 2 | explode e = [k, x] | where e > 1"},
		{"left", "a | left explode e = [k] | where k > 2", "a | where k > 2 | left explode e = [k]"},
		{"not what can fail", "a | explode e = [k] | where div(1, x) > 0", ""},
		{"not a trap", `a | explode e = [div(1, k)] with (trap: "t") | where k > 2`, "a | explode e = [div(1, k)] | where k > 2"},
		{"unused, yet kept", "a | explode e = [k, x] | select k", "a | explode e = [k, x]"},
		{"keeps order", "a | sort by k | explode e = [k, x] | sort by k", "a | sort by k | explode e = [k, x]"},
		{"takes no limit", "a | sort by k | explode e = [k, x] | limit 3", ""},
	})
}

func TestExplodeEstimates(t *testing.T) {
	const lists = "source r = rows([[1, 2, 3]], [[1, 1, 1]], [[]], [null]) { v []int? }\n"
	for pipeline, want := range map[string]float64{
		"r | explode v":      6,
		"r | left explode v": 8,
		"r | explode v | group by v { n = count() }": 3,
	} {
		if got := shopPlan(t, lists+pipeline, shopData(10)).Roots[0].Info().Estimate; !got.Known || got.Rows != want {
			t.Errorf("%s: %+v, want %g rows", pipeline, got, want)
		}
	}
}
