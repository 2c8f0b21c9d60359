//go:build !linux

package spark

import (
	"context"
	"errors"
)

// Run fails: a job's coordinator is the same Linux executable as its tasks.
func (Submission) Run(context.Context) (int, error) {
	return 0, errors.New(`--spark runs a part of the job here, and so needs Linux; use "pipec build --target spark", and spark-submit with --deploy-mode cluster`)
}
