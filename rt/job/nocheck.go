//go:build !pipec_check

package job

import (
	"context"

	"github.com/pipec-dev/pipec/rt/exec"
)

func runForTest(context.Context, *exec.Plan, *exec.Config) (handled bool, err error) {
	return false, nil
}
