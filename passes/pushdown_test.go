package passes_test

import (
	"testing"

	"github.com/pipec-dev/pipec/ir"
)

func TestPushdownThroughStages(t *testing.T) {
	testRewrites(t, []rewrite{
		{"sort", "a | sort by x | where k > 1", "a | where k > 1 | sort by x"},
		{"not a limit", "a | limit 3 | where k > 1", ""},
		{"not a top-k", "a | sort by x | limit 3 | where k > 1", "a | top 3 by x | where k > 1"},
		{"computed column", "a | set p = n ?? 0 | where p > 1", "a | where n ?? 0 > 1 | set p = n ?? 0"},
		{"not a column that can fail", "a | set p = div(k, x) | where p > 1", ""},
		{"group key", "a | group by k { s = sum(x) } | where s > 2 and k > 1", "a | where k > 1 | group by k { s = sum(x) } | where s > 2"},
		{"not past its guard", "a | group by k { s = sum(x) } | where s > 2 and div(1, k) > 0", ""},
		{"not a group without keys", "param p bool\na | group { s = count() } | where p", "a | group { s = count() } | where p"},
		{"compared float key", "a | group by f { s = count() } | where f > 1", "a | where f > 1.0 | group by f { s = count() }"},
		{"not a float key as text", `a | group by f { s = count() } | where string(f) == "0"`, ""},
		{"distinct key", "a | distinct by k | where k > 1 and x > 2", "a | where k > 1 | distinct by k | where x > 2 | sort by position"},
		{"merge", "c | merge (b | select i = j, z = y) | where i > 1", "[c | where i > 1; b | where j > 1] merge"},
		{"filters stay apart", "a | where n > 0 | where div(1, x) > 0", ""},
		{"not a shared node", "pipe p = a | sort by x\np | where k > 1 | write log()\np", "a | sort by x | where k > 1"},
	})
}

func TestPushdownIntoJoins(t *testing.T) {
	testRewrites(t, []rewrite{
		{"both sides", "a | join b on k == j | where x > 1 and y > 2 and x < y", "[a | where x > 1; b | where y > 2] join on k == j and x < y"},
		{"cross join gets keys", "a | cross join b | where j == k and n is m", "[a; b] join on k == j and n is m"},
		{"no key that can fail", "a | cross join b | where k + 1 == j", "[a; b] cross join | where k + 1 == j"},
		{"nothing that can fail", "a | join b on k == j | where div(1, x) > 0", "[a; b] join on k == j | where div(1, x) > 0"},
		{"left join", "a | left join b on k == j | where x > 1 and y is null", "[a | where x > 1; b] left join on k == j | where y is null"},
		{"right join", "a | right join b on k == j | where x is null and y > 1", "[a; b | where y > 1] right join on k == j | where x is null"},
		{"not a full join", "a | full join b on k == j | where x is null", "[a; b] full join on k == j | where x is null"},
		{"anti join", "a | anti join b on k == j | where x > 1", "[a | where x > 1; b] anti join on k == j"},

		{"inner condition", "a | join b on k == j and x > 1 and y > 2", "[a | where x > 1; b | where y > 2] join on k == j"},
		{"semi condition", "a | semi join b on k == j and x > 1 and y > 2", "[a | where x > 1; b | where y > 2] semi join on k == j"},
		{"left condition", "a | left join b on k == j and x > 1 and y > 2", "[a; b | where y > 2] left join on k == j and x > 1"},
		{"anti condition", "a | anti join b on k == j and x > 1 and y > 2", "[a; b | where y > 2] anti join on k == j and x > 1"},
		{"full condition", "a | full join b on k == j and y > 2", "[a; b] full join on k == j and y > 2"},
		{"condition that can fail", "a | join b on k == j and div(1, y) > 0", "[a; b] join on k == j and div(1, y) > 0"},

		{"left to inner", "a | left join b on k == j | where y > 1", "[a; b | where y > 1] join on k == j"},
		{"full to left", "a | full join b on k == j | where x is not null", "[a | where x is not null; b] left join on k == j"},
		{"inner by a later join", "a | left join b on k == j | join c on y == i", "[[a; b] join on k == j; c] join on y == i"},
		{"not by a later is", "a | left join b on k == j | join c on y is i", "[[a; b] left join on k == j; c] join on y is i"},
		{"not by a default", "a | left join b on k == j | where (y ?? 0) < 1", "[a; b] left join on k == j | where y ?? 0 < 1"},
		{"not by half an or", "a | left join b on k == j | where y > 1 or x > 1", "[a; b] left join on k == j | where y > 1 or x > 1"},

		{"carried", "a | join b on k == j | where k in (1, 2)", "[a | where k in (1, 2); b | where j in (1, 2)] join on k == j"},
		{"carried from below", "a | where k > 1 | left join b on k == j", "[a | where k > 1; b | where j > 1] left join on k == j"},
		{"carried once", "a | where k > 1 | join b on k == j | where j > 1", "[a | where k > 1; b | where j > 1] join on k == j"},
		{"not carried to kept rows", "a | where k > 1 | right join b on k == j", "[a | where k > 1; b] right join on k == j"},
		{"not carried unless constant", "a | where k > x | join b on k == j", "[a | where k > x; b] join on k == j"},

		{"not past expect", "a | join b on k == j with (expect: many_to_one) | where y > 1 | write log()\nc", "[a; b | where y > 1] join on k == j"},
	})
}

func TestAssertionSeesAllItsRows(t *testing.T) {
	plan := planOf(t, "a | join b on k == j with (expect: many_to_one) | where y > 1 and k > 2 | select x | limit 1")
	const want = "b | group by j { count = count() } | assert count <= 1"
	if got := outline(nodesOf[*ir.Assert](plan)[0]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInnerJoinTightensTypes(t *testing.T) {
	for pipeline, want := range map[string]string{
		"a | left join b on k == j | where y > 1 | select y":     "int",
		"a | left join b on k == j | where y is null | select y": "int?",
	} {
		if got := nodesOf[*ir.Write](planOf(t, pipeline))[0].Output[0].Type.String(); got != want {
			t.Errorf("%s gives %s, want %s", pipeline, got, want)
		}
	}
}
