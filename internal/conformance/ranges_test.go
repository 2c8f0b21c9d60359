package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/internal/compile"
	"github.com/pipec-dev/pipec/internal/jobtest"
)

func TestIndexedRangesGiveWhatEveryPairDoes(t *testing.T) {
	t.Parallel()
	const columns = "{ id int, k int, n int?, x float, s string?, d decimal(30, 2), e decimal(9, 2) }"
	pipe := `source a = csv("a.csv") ` + columns + "\n" + `source b = csv("b.csv") ` + columns
	for i, join := range []string{
		"join b on a.n >= b.n - 3 and a.n < b.n + 2",
		"left join b on a.k == b.k and a.x > b.x and b.s >= a.s with (build: left)",
		"full join b on a.d <= b.e and a.n <= b.n and a.id != b.id and a.d >= b.d",
		"semi join b on a.k == b.k and a.x < b.x and a.n > b.n + 90 with (build: left)",
		"anti join b on a.s < b.s and a.e >= b.e",
		"join b on a.k == b.k and a.x >= b.x + 5 with (strategy: merge)",
	} {
		partner := "b.id"
		if strings.Contains(join, "semi") || strings.Contains(join, "anti") {
			partner = "1"
		}
		pipe += fmt.Sprintf("\na | %s | group { rows = count(), lefts = sum(a.id), pairs = sum(a.id * %s) } | write csv(\"%d.csv\")", join, partner, i)
	}
	random, inputs := rand.New(rand.NewPCG(3, 4)), jobtest.Files{}
	for _, name := range []string{"a.csv", "b.csv"} {
		inputs[name] = "id,k,n,x,s,d,e\n"
		for id := range 400 {
			one := func(values ...string) string { return values[random.IntN(len(values))] }
			number := func() string { return fmt.Sprint(random.IntN(100) - 50) }
			inputs[name] += fmt.Sprintf("%d,%d,%s,%s,%s,%s,%s\n", id, random.IntN(3), one("", number(), number(), number()),
				one("nan", "-0", "-inf", number(), number(), number()+".5"), one("", "a"+number(), "long start "+number()),
				number()+one("", "", "0000000000000000000000"), number())
		}
	}
	run := func(job jobtest.Binary, env ...string) jobtest.Files {
		dir := jobtest.Folder(t, inputs)
		if result := job.RunWith(t, jobtest.Setting{Dir: dir, Env: env}); result.Status != 0 {
			t.Fatal(result.Stderr)
		}
		files := jobtest.ReadFiles(t, dir)
		maps.DeleteFunc(files, func(name, _ string) bool { return inputs[name] != "" })
		return files
	}
	want, indexed := run(jobtest.Build(t, pipe, "join-ranges")), jobtest.BuildWith(t, pipe, compile.Options{NoData: true})
	for _, env := range [][]string{nil, {jobtest.Starved}} {
		if got := run(indexed, env...); !maps.Equal(got, want) {
			t.Errorf("with %v: got %q, want %q", env, got, want)
		}
	}
}

func TestARangeThatFailsIsReportedAndNullsAreNotPaired(t *testing.T) {
	t.Parallel()
	job := jobtest.Build(t, `source s = csv("-") { n int? }
s | join s as t on s.n >= t.n - 1 and s.n < t.n + 1 | group { n = count() } | write csv("-")`)
	// Trying every pair of these would take minutes, and so would pairing the nulls as if they had failed.
	var rows strings.Builder
	for n := range 200_000 {
		fmt.Fprintf(&rows, "%d\n\n", n)
	}
	if got := job.RunWithInput(t, t.TempDir(), "n\n"+rows.String()); got.Stdout != "n\n399999\n" {
		t.Errorf("got %+v", got)
	}
	if got := job.RunWithInput(t, t.TempDir(), "n\n9223372036854775807\n"+rows.String()); !strings.Contains(got.Stderr, "overflow") {
		t.Errorf("got %+v", got)
	}
}
