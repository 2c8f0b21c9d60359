package check_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/dsl/check"
	"github.com/pipec-dev/pipec/ir"
)

// FuzzFile checks that any text gives either diagnostics that print, or a valid plan.
func FuzzFile(f *testing.F) {
	jobs, err := filepath.Glob("../../testdata/golden/*/job.pipe")
	if err != nil || len(jobs) == 0 {
		f.Fatal("no golden jobs: ", err)
	}
	for _, job := range jobs {
		text, err := os.ReadFile(job)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		plan, err := check.File("job.pipe", text)
		if err == nil {
			if err := ir.Verify(plan); err != nil {
				t.Fatalf("%v in\n%s", err, ir.Format(plan))
			}
		} else if !errors.As(err, new(dsl.Diagnostics)) || err.Error() == "" {
			t.Fatalf("%T: %[1]v", err)
		}
	})
}
