// Package passes turns the checker's plan into the one that is generated.
package passes

import "github.com/pipec-dev/pipec/ir"

// Options steer Run.
type Options struct {
	// Data is the input to plan for. With none, nothing is read.
	Data Data
	// Disable names optional passes to skip.
	Disable []string
	// After, if set, is called after each pass that runs.
	After func(pass string, plan *ir.Plan)
}

// Optional lists the passes that Options.Disable may name.
func Optional() []string { return nil }

// Run optimises the plan in place.
func Run(plan *ir.Plan, o Options) error { return ir.Verify(plan) }
