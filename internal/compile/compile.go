// Package compile takes a .pipe file through the checker and the passes to a
// program that the toolchain can build.
package compile

import (
	"fmt"
	"os"

	"github.com/pipec-dev/pipec/codegen"
	"github.com/pipec-dev/pipec/dsl/check"
	"github.com/pipec-dev/pipec/internal/probe"
	"github.com/pipec-dev/pipec/internal/toolchain"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

// Job is a .pipe file that has passed the checker.
type Job struct {
	Plan *ir.Plan
	text []byte
}

// File reads and checks a job. Mistakes in it come back as dsl.Diagnostics.
func File(path string) (*Job, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Text(path, text)
}

// Text is File for a job that is already in memory.
func Text(name string, text []byte) (*Job, error) {
	plan, err := check.File(name, text)
	if err != nil {
		return nil, err
	}
	return &Job{Plan: plan, text: text}, nil
}

// Options steer the passes.
type Options struct {
	// Params holds the text of job flags by param, so that the planner can find
	// the data. It has no other effect on the program.
	Params map[string]string
	// NoData plans without looking at any file.
	NoData bool
	// Disable names optional passes to leave out.
	Disable []string
}

// Optimise rewrites the plan into one that code can be generated from. Call it
// once.
func (j *Job) Optimise(o Options) error {
	options := passes.Options{Disable: o.Disable}
	if !o.NoData {
		options.Data = probe.New(o.Params)
	}
	return passes.Run(j.Plan, options)
}

// Program returns the optimised job as a package main, whose code is generated
// only if it is asked for.
func (j *Job) Program() toolchain.Program {
	return toolchain.Program{
		Key: []string{j.Plan.File, string(j.text), ir.Format(j.Plan)},
		Source: func() ([]byte, error) {
			source, err := codegen.Main(j.Plan)
			if err != nil {
				return nil, fmt.Errorf("cannot generate Go for %s: %w", j.Plan.File, err)
			}
			return source, nil
		},
	}
}
