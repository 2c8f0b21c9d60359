//go:build unix

package toolchain

import (
	"fmt"
	"os"
	"syscall"
)

// checkPrivate refuses a folder in which a stranger could put an executable
// for us to run.
func checkPrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", dir)
	}
	if info.Mode().Perm()&0o002 != 0 {
		return fmt.Errorf("every user may write to %s", dir)
	}
	return nil
}
