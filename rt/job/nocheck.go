//go:build !pipec_check

package job

import "github.com/pipec-dev/pipec/rt/exec"

func steerForTest(*exec.Config) {}
