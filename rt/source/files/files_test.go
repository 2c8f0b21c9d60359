package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/rt/source"
)

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"d/b.csv", "d/a.csv", "d/.hidden.csv", "d/_index.json", "d/sub/c.csv", "d/_tmp/x.csv", "e/[ab].csv", "e/a.csv", "empty/.keep"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		"d":             "d/a.csv d/b.csv d/sub/c.csv",
		"d/*.csv":       "d/a.csv d/b.csv",
		"d/.h*":         "d/.hidden.csv",
		"d/_index.json": "d/_index.json",
		"*/a.csv":       "d/a.csv e/a.csv",
		"e/[ab].csv":    "e/[ab].csv",
		"d/*.tsv":       "d/*.tsv: no files match",
		"empty":         "empty: no files match",
		"absent.csv":    "absent.csv: file does not exist",
		"d/[":           "d/[: syntax error in pattern",
	} {
		found, err := Expand(path)
		extent := Extent(found)
		got := filepath.ToSlash(strings.Join(extent.Paths, " "))
		if err != nil {
			got = err.Error()
		}
		if got != want || extent.Bytes != int64(len(found)) {
			t.Errorf("%s: got %q of %d bytes, want %q", path, got, extent.Bytes, want)
		}
	}
	if found, err := Expand(Stdin); err != nil || Extent(found).Bytes != source.UnknownSize {
		t.Errorf("standard input: got %v, %v", found, err)
	}
}
