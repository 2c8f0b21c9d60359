// Package spark runs jobs on Apache Spark: it says which can, holds the driver
// that serves any of them, and submits them.
package spark

import (
	"bytes"
	_ "embed"
	"path/filepath"

	"github.com/pipec-dev/pipec/internal/toolchain"
)

// The files of a job's folder. The driver looks for the executable beside itself.
const (
	Executable = "pipec-job"
	Driver     = "driver.py"
)

//go:embed driver.py
var driver []byte

// WriteDriver puts the driver in a job's folder.
func WriteDriver(dir string) error {
	return toolchain.Install(bytes.NewReader(driver), filepath.Join(dir, Driver), 0o666)
}
