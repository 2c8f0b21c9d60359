package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/internal/compile"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

// planning holds the flags of every command that plans a job.
type planning struct {
	explains    bool
	afterPass   func(pass string, plan *ir.Plan)
	cluster     bool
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

// plan returns the optimised job in a file, given its job flags. A
// standalone job is for GOOS and GOARCH, and will also run with other params.
func (p planning) plan(file string, args []string, standalone bool) (*compile.Job, compile.Flags, error) {
	job, err := p.load(file, args, standalone)
	if err != nil {
		return nil, compile.Flags{}, err
	}
	flags, err := p.optimise(job, args, standalone)
	return job, flags, err
}

// load checks a job. Its flags cannot be parsed before that.
func (p planning) load(file string, args []string, standalone bool) (*compile.Job, error) {
	loading := func() func() { return announceIfSlow(file, slices.Contains(args, "--quiet")) }
	return compile.Loader{Cross: standalone, Cluster: p.cluster, Loading: loading}.File(file)
}

func (p planning) optimise(job *compile.Job, args []string, standalone bool) (compile.Flags, error) {
	flags, err := job.ParseFlags(args)
	if err != nil {
		return flags, usageError{misplaced(err)}
	}
	options := compile.Options{Params: flags.Params, Disable: p.DisablePass, Standalone: standalone, Explain: p.explains, After: p.afterPass}
	if flags.NoCheckpoints {
		options.Disable = append(options.Disable, "checkpoints")
	}
	return flags, job.Optimise(options)
}

// misplaced adds a hint where an unknown job flag is one of pipec's own.
func misplaced(err error) error {
	switch flag, _, _ := strings.Cut(err.Error(), ":"); flag {
	case "unknown flag --spark", "unknown flag --spark-conf":
		return fmt.Errorf("%w; write pipec run --spark MASTER before the file", err)
	case "unknown flag --target":
		return fmt.Errorf("%w; build and explain take --target spark, before any params", err)
	}
	return err
}
