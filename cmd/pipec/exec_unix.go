//go:build unix

package main

import (
	"os"
	"syscall"
)

// become replaces this process, so that signals reach the job and none of the
// compiler's memory stays beside it.
func become(executable string, argv []string) error {
	return syscall.Exec(executable, argv, os.Environ())
}
