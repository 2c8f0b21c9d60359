package pipec_test

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipec-dev/pipec"
)

// sourceFiles lists the files below rt, leaving out test data, documents and
// nested modules.
func sourceFiles(t *testing.T, module fs.FS) []string {
	t.Helper()
	var names []string
	err := fs.WalkDir(module, "rt", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !entry.IsDir() {
			if !strings.HasPrefix(entry.Name(), ".") && path.Ext(name) != ".md" {
				names = append(names, name)
			}
			return nil
		}
		if _, err := fs.Stat(module, path.Join(name, "go.mod")); err == nil || entry.Name() == "testdata" {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestRuntimeIsComplete(t *testing.T) {
	want := slices.DeleteFunc(sourceFiles(t, os.DirFS(".")), func(name string) bool {
		return strings.HasSuffix(name, "_test.go")
	})
	if diff := cmp.Diff(want, sourceFiles(t, pipec.Runtime())); diff != "" {
		t.Errorf("mend the go:embed patterns in runtime.go (-on disk +embedded):\n%s", diff)
	}
}
