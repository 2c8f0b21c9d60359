package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/pipec-dev/pipec/internal/find"
)

type findCommand struct {
	Dir string `arg:"" help:"A folder that a job wrote with a sorted output method."`
	// Passed through, so that a key may be a negative number.
	Key []string `arg:"" passthrough:"all" help:"A value for each of its keys, or for the first few."`
}

func (c *findCommand) Run() error {
	c.Key = afterDashes(c.Key)
	found, err := find.Rows(os.Stdout, c.Dir, c.Key)
	if err == nil && found == 0 {
		return fmt.Errorf("no row in %s has the key %s", c.Dir, strings.Join(c.Key, ", "))
	}
	return err
}
