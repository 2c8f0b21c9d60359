package passes_test

import (
	"strings"
	"testing"
)

func TestPushdownOfDisjunctions(t *testing.T) {
	const both = "x == 1 and y == 2 or x == 3 and y == 4"
	testRewrites(t, []rewrite{
		{"both sides", "a | join b on k == j | where " + both,
			"[a | where x == 1 or x == 3; b | where y == 2 or y == 4] join on k == j and (" + both + ")"},
		{"not a side that a branch leaves free", "a | join b on k == j | where x == 1 and y == 2 or x == 3",
			"[a | where x == 1 or x == 3; b] join on k == j and (x == 1 and y == 2 or x == 3)"},
		{"not a side that is kept whole", "a | anti join b on k == j and (" + both + ")",
			"[a; b | where y == 2 or y == 4] anti join on k == j and (" + both + ")"},
		{"not a padded side", "a | left join b on k == j | where x == 1 and y is null or x == 3 and y == 4",
			"[a | where x == 1 or x == 3; b] left join on k == j | where x == 1 and y is null or x == 3 and y == 4"},
		{"not a part that can fail", "a | join b on k == j | where div(1, x) > 0 and y == 2 or x == 3 and y == 4",
			"[a; b | where y == 2 or y == 4] join on k == j | where div(1, x) > 0 and y == 2 or x == 3 and y == 4"},
	})
}

func TestPushdownIntoSharedRows(t *testing.T) {
	const sorted, first, second = "pipe p = a | sort by x\n", "p | where k > 1 | write log()\n", "p | where x < 0"
	testRewrites(t, []rewrite{
		{"all readers filter", sorted + first + second, "a | where k > 1 or x < 0 | sort by x | where k > 1"},
		{"not if one does not", sorted + first + second + " | write csv(\"x.csv\")\np", "a | sort by x | where k > 1"},
		{"not if one can fail", sorted + first + "p | where div(1, x) < 0", "a | sort by x | where k > 1"},
		{"not where it passes nothing", "pipe p = a | limit 9\n" + first + second, "a | limit 9 | where k > 1"},
	})
}

// testShopRewrites checks that each outline over the shop's data holds the wanted text.
func testShopRewrites(t *testing.T, cases []rewrite) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			plan := shopPlan(t, c.pipeline, shopData(100_000))
			if got := outline(plan.Roots[len(plan.Roots)-1]); !strings.Contains(got, c.want) {
				t.Errorf("%s\n got: %s\nwant: %s", c.pipeline, got, c.want)
			}
		})
	}
}

func TestSemiJoinsMove(t *testing.T) {
	const joined, stays = "items | join orders on item_order == order", "orders] join on item_order == order; customers] semi"
	testShopRewrites(t, []rewrite{
		{"semi", joined + " | semi join customers on buyer == customer", "[orders; customers] semi join"},
		{"anti", joined + " | anti join customers on buyer == customer", "[orders; customers] anti join"},
		{"through a renaming", joined + " | select who = buyer | semi join customers on who == customer", "[orders; customers] semi join"},
		{"not to more rows", joined + " | where price == 7 | semi join customers on buyer == customer", stays},
		{"not if it reads both", joined + " | semi join customers on buyer == customer and price == segment", stays},
		{"not if it can fail", joined + " | semi join customers on buyer + 1 == customer", stays},
		{"not into shared rows", "pipe p = " + joined + "\np | write csv(\"x.csv\")\np | semi join customers on buyer == customer", stays},
		{"not into an outer join", "items | left join orders on item_order == order | anti join customers on buyer == customer",
			"[items; orders] left join"},
	})
}

func TestKeyFilters(t *testing.T) {
	const few, totals = "pipe few = orders | where buyer == 0\n", "pipe totals = items | group by id = item_order { total = sum(price) }\n"
	const filtered, whole = "] semi join on item_order == order | group", "items | group"
	testShopRewrites(t, []rewrite{
		{"group", few + totals + "few | join totals on order == id", filtered},
		{"right of a left join", few + totals + "few | left join totals on order == id", filtered},
		{"window", few + "items | window by item_order { n = count() } | semi join few on item_order == order",
			"] semi join on item_order == order | window"},
		{"from under a join of the same rows", few + totals + "items | join few on item_order == order | join totals on item_order == id", filtered},
		{"not if most keys match", totals + "orders | join totals on order == id", whole},
		{"not the left of a left join", few + totals + "totals | left join few on order == id", whole},
		{"not the left of an anti join", few + totals + "totals | anti join few on order == id", whole},
		{"not by an aggregate", few + totals + "few | join totals on order == total", whole},
		{"not with another reader", few + totals + "totals | write csv(\"x.csv\")\nfew | join totals on order == id", whole},
		{"not past a limit", few + totals + "few | join (totals | sort by id | limit 900000) on order == id", whole},
		{"not by its own rows", totals + "items | where price == 7 | join totals on item_order == id", whole},
	})
}

func TestJoinOrderAvoidsKeepingSharedRows(t *testing.T) {
	testShopRewrites(t, []rewrite{{"filter before the self join", `
		pipe totals = items | group by id = item_order { total = sum(price) }
		items | join totals on item_order == id | join orders on id == order | where buyer == 0 and price < total`,
		"[items; orders | where buyer == 0] join on item_order == order"}})
}
