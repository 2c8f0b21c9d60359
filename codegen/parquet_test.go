package codegen_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/codegen"
	"github.com/pipec-dev/pipec/dsl/check"
	"github.com/pipec-dev/pipec/passes"
)

func TestParquetShortcuts(t *testing.T) {
	const sources = `source p = parquet("p.parquet") { k int, n int, s string }
source few = rows([1]) { j int }
`
	shortcut := regexp.MustCompile(`\.(Sieve|SiftEntries|Guard|Memo)\(`)
	for pipeline, want := range map[string]string{
		`where k > 1 and k < 9 and s == "a"`:     "Sieve SiftEntries",
		`where s == string(n) and k > 1`:         "Guard Sieve",
		`join few on k == j`:                     "Sieve",
		`group by s { c = count() }`:             "Memo",
		`where div(1, n) > 0 and k > 1`:          "",
		`where k > 1 with (trap: "bad.jsonl")`:   "",
		`left join few on k == j`:                "",
		`group by k { c = count() }`:             "",
		`group by s, k { top = max(string(n)) }`: "",
	} {
		plan, err := check.FileWith("job.pipe", []byte(sources+"p | "+pipeline+" | write log()"), check.Options{})
		if err == nil {
			err = passes.Run(plan, passes.Options{})
		}
		if err != nil {
			t.Fatal(pipeline, err)
		}
		text, err := codegen.Main(plan)
		var got []string
		for _, match := range shortcut.FindAllStringSubmatch(string(text), -1) {
			got = append(got, match[1])
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %q", pipeline, got, err, want)
		}
	}
}
