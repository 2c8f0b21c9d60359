//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// become runs the job on our standard streams and passes on its exit status.
func become(executable string, argv []string) error {
	// The console interrupts the job too; wait while it cleans up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.Cmd{Path: executable, Args: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(exit.ExitCode())
	}
	return err
}
