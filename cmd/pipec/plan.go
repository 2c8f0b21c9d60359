package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/internal/compile"
	"github.com/pipec-dev/pipec/passes"
)

// planning holds the flags of every command that plans a job.
type planning struct {
	DisablePass []string `placeholder:"NAME" help:"Leave out an optional pass. Repeatable; goes before the file."`
}

// Validate is called by kong, whose errors count as wrong usage.
func (p planning) Validate() error {
	for _, name := range p.DisablePass {
		if !slices.Contains(passes.Optional(), name) {
			return fmt.Errorf("--disable-pass: %q is not one of %s", name, strings.Join(passes.Optional(), ", "))
		}
	}
	return nil
}

// plan returns the optimised job in a file, given its job flags. If cross
// is set, the job is for GOOS and GOARCH.
func (p planning) plan(file string, args []string, cross bool) (*compile.Job, compile.Flags, error) {
	// Job flags cannot be parsed until the job has been checked.
	loading := func() func() { return announceIfSlow(file, slices.Contains(args, "--quiet")) }
	job, err := compile.Loader{Cross: cross, Loading: loading}.File(file)
	if err != nil {
		return nil, compile.Flags{}, err
	}
	flags, err := job.ParseFlags(args)
	if err != nil {
		return nil, flags, usageError{err}
	}
	return job, flags, job.Optimise(compile.Options{Params: flags.Params, Disable: p.DisablePass})
}
