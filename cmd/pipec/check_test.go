package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	var wide strings.Builder
	wide.WriteString("source s = csv(\"in.csv\") {\n")
	for i := range 4097 {
		fmt.Fprintf(&wide, "c%d int\n", i)
	}
	for _, c := range []struct{ file, text, want string }{
		{"narrowed.pipe", wide.String() + "}\ns | select c7 | write log()", ""},
		{"wide.pipe", wide.String() + "}\ns | write log()", "pipec: wide.pipe: the rows on line 1 carry 4097 columns, and the limit is 4096"},
		{"wide", "\x7fELF\x02\x00", "pipec: wide is a binary file, not a job; did you mean wide.pipe?"},
	} {
		if err := os.WriteFile(c.file, []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		output, err := exec.Command("pipec", "check", c.file).CombinedOutput()
		if (err == nil) != (c.want == "") || !strings.HasPrefix(string(output), c.want) {
			t.Errorf("%s: got %v: %s", c.file, err, output)
		}
	}
}
