package compile

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// readJob reads a job's file. What is given in its place is often the job's name or its executable.
func readJob(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil && bytes.IndexByte(text, 0) >= 0 && !strings.HasSuffix(path, ".pipe") {
		err = fmt.Errorf("%s is a binary file, not a job", path)
	}
	if err == nil {
		return text, nil
	}
	meant := strings.TrimSuffix(path, ".exe") + ".pipe"
	if _, missing := os.Stat(meant); missing == nil {
		err = fmt.Errorf("%w; did you mean %s?", err, meant)
	}
	return nil, err
}
