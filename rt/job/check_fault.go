//go:build pipec_check

package job

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// fault returns a vfs.FS.Fault for HOW:N or HOW:N:TEXT. With TEXT, only the
// operations whose name and path hold it are counted. HOW is one of:
//
//	fail   the Nth operation fails
//	full   it and all later ones find the disk full
//	kill   the process is killed just before it
//	pause  it waits until standard input ends
//
// It prints a line that starts with "fault: " when the Nth operation comes.
// With PIPEC_NO_EXCHANGE set as well, the file system cannot exchange two names.
func fault(steering string) func(op, path string) error {
	how, rest, _ := strings.Cut(steering, ":")
	number, text, _ := strings.Cut(rest, ":")
	nth, _ := strconv.ParseInt(number, 10, 64)
	plain := os.Getenv("PIPEC_NO_EXCHANGE") != ""
	var count atomic.Int64
	return func(op, path string) error {
		if plain && op == "exchange" {
			return errors.ErrUnsupported
		}
		if !strings.Contains(op+" "+path, text) {
			return nil
		}
		n := count.Add(1)
		if n == nth {
			fmt.Fprintf(os.Stderr, "fault: %s %s\n", op, path)
		}
		switch {
		case how == "full" && n >= nth:
			return syscall.ENOSPC
		case n != nth:
		case how == "fail":
			return errors.New("injected failure")
		case how == "pause":
			_, _ = io.Copy(io.Discard, os.Stdin)
		case how == "kill":
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
		return nil
	}
}
