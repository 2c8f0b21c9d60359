package main

import (
	"fmt"
	"path/filepath"

	"github.com/pipec-dev/pipec/internal/compile"
)

type runCommand struct {
	planning
	submitting
	// One list, because kong would otherwise take --help after the file for its own.
	Job []string `arg:"" passthrough:"partial" help:"The .pipe file, then its job flags. \"pipec run JOB.pipe --help\" lists those."`
}

func (c *runCommand) Run() error {
	c.Job = afterDashes(c.Job)
	file, args := c.Job[0], c.Job[1:]
	if err := c.check(); err != nil {
		return usageError{err}
	}
	c.cluster = c.Spark != ""
	job, flags, err := c.plan(file, args, false)
	if err != nil {
		return err
	}
	cache, err := compile.OpenCache()
	if err != nil {
		return err
	}
	executable, err := cache.Executable(job.Program(), func() func() { return announceIfSlow(file, flags.Quiet) })
	if err != nil {
		return err
	}
	if c.cluster {
		return c.submit(file, executable, args)
	}
	// The first argument is the name that process lists show.
	if err := become(executable, append([]string{filepath.Base(file)}, args...)); err != nil {
		return fmt.Errorf("cannot start %s: %w", executable, err)
	}
	return nil
}
