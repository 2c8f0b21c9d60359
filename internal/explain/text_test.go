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
	text, err := os.ReadFile("testdata/job.pipe")
	must(t, err)
	plan, err := check.File("job.pipe", text)
	must(t, err)
	must(t, passes.Run(plan, passes.Options{}))
	var got strings.Builder
	must(t, Text(&got, plan))
	if *update {
		must(t, os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(golden)
	must(t, err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
