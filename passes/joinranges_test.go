package passes_test

import (
	"testing"

	"github.com/pipec-dev/pipec/ir"
)

func TestJoinRanges(t *testing.T) {
	for cond, want := range map[string]string{
		"k >= j":                             "k above j; ",
		"j > k and x < j + 1 and j - 5 <= k": "k below j; k above j - 5; ",
		"k != j":                             "",
		"k < j or x < j":                     "",
		"k + j < 3":                          "",
		"Impure(k) < j":                      "",
	} {
		got := ""
		for _, r := range nodesOf[*ir.Join](planOf(t, "a | join b on "+cond))[0].Ranges {
			got += ir.FormatExpr(r.Left) + map[bool]string{true: " below ", false: " above "}[r.LeftBelow] + ir.FormatExpr(r.Right) + "; "
		}
		if got != want {
			t.Errorf("%s is indexed by %q, want %q", cond, got, want)
		}
	}
}
