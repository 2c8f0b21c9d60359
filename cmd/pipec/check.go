package main

import "github.com/pipec-dev/pipec/internal/compile"

type checkCommand struct {
	Jobs []string `arg:"" help:"The .pipe files."`
}

func (c *checkCommand) Run() error {
	return forEachJob(c.Jobs, func(file string) error {
		job, err := compile.File(file)
		if err != nil {
			return err
		}
		return job.CheckWidth()
	})
}
