package main

import "github.com/pipec-dev/pipec/internal/compile"

type checkCommand struct {
	Jobs []string `arg:"" help:"The .pipe files."`
}

func (c *checkCommand) Run() error {
	var failure error
	for _, file := range c.Jobs {
		if _, err := compile.File(file); err != nil {
			failure = exitStatus(report(err))
		}
	}
	return failure
}
