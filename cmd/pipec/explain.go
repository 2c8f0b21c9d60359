package main

import (
	"os"

	"github.com/pipec-dev/pipec/internal/explain"
)

type explainCommand struct {
	planning
	Job      string   `arg:"" help:"The .pipe file."`
	JobFlags []string `arg:"" optional:"" passthrough:"all" help:"Params that show the planner where the data is."`
}

func (c *explainCommand) Run() error {
	c.explains = true
	job, _, err := c.plan(c.Job, c.JobFlags, false)
	if err != nil {
		return err
	}
	return explain.Text(os.Stdout, job.Plan)
}
