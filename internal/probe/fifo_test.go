//go:build unix

package probe

import (
	"path/filepath"
	"syscall"
	"testing"
)

// Opening the FIFO, which has no writer, would block.
func TestFIFOIsNotOpened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if sample, _ := sampleOf(t, path, "", "k int"); sample != nil {
		t.Errorf("sampled %+v", sample)
	}
}
