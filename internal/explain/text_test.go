package explain

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipec-dev/pipec/dsl/check"
	"github.com/pipec-dev/pipec/passes"
)

var update = flag.Bool("update", false, "rewrite the expected text")

func TestText(t *testing.T) {
	const golden = "testdata/job.txt"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("testdata/job.pipe")
	must(err)
	plan, err := check.File("job.pipe", text)
	must(err)
	must(passes.Run(plan, passes.Options{}))
	var got strings.Builder
	must(Text(&got, plan))
	if *update {
		must(os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(golden)
	must(err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
