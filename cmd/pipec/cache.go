package main

import (
	"fmt"
	"os"
	"time"

	"github.com/pipec-dev/pipec"
	"github.com/pipec-dev/pipec/internal/toolchain"

	// Installing pipec then downloads every module that a CSV job needs, so
	// that one builds offline.
	_ "github.com/pipec-dev/pipec/rt/job"
)

// patience is longer than a build takes with a warm Go cache.
const patience = 2 * time.Second

func openCache() (*toolchain.Cache, error) {
	dir, err := toolchain.DefaultDir()
	if err != nil {
		return nil, err
	}
	return toolchain.Open(dir, pipec.Runtime())
}

// announceIfSlow says what the user is waiting for, unless done is called soon.
func announceIfSlow(file string, quiet bool) (done func()) {
	timer := time.AfterFunc(patience, func() {
		if !quiet {
			fmt.Fprintf(os.Stderr, "pipec: waiting for Go to compile %s; "+
				"the first build also compiles pipec's runtime and the standard library, and later ones are quick\n", file)
		}
	})
	return func() { timer.Stop() }
}
