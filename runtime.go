// Package pipec carries the runtime's source inside the compiler, so that an
// installed pipec builds jobs with nothing but the Go toolchain.
package pipec

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum rt
var runtime embed.FS

// Runtime returns a Go module that holds package rt and those below it.
func Runtime() fs.FS { return runtime }
