// Package probe looks at a job's input files for the optimiser.
package probe

import (
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

type files struct{ params map[string]string }

// New returns the data that a job would read if it ran here with these params.
func New(params map[string]string) passes.Data { return &files{params} }

func (f *files) Params() map[string]string { return f.params }

func (f *files) Sample(*ir.Source) *passes.Sample { return nil }
