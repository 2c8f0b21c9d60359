package main

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// patience is longer than a build takes with a warm Go cache.
const patience = 2 * time.Second

var announcement sync.Once

// announceIfSlow says what the user is waiting for, unless done is called soon.
func announceIfSlow(file string, quiet bool) (done func()) {
	if quiet {
		return func() {}
	}
	timer := time.AfterFunc(patience, func() {
		announcement.Do(func() {
			fmt.Fprintf(os.Stderr, "pipec: waiting for Go to compile %s; "+
				"the first build also compiles pipec's runtime and the standard library, and later ones are quick\n", file)
		})
	})
	return func() { timer.Stop() }
}
