// Package pipec carries the runtime's source inside the compiler, so that an
// installed pipec builds jobs with nothing but the Go toolchain.
package pipec

import (
	"embed"
	"io/fs"
)

// A pattern cannot exclude files, so these spell out ways for a name not to end
// in _test.go. Each must match some file; TestRuntimeIsComplete reports a file
// that none matches.
//
//go:embed go.mod go.sum
//go:embed rt/*[^t].go
//go:embed rt/*/*[^t].go rt/*/*[^_]????.go rt/*/*[^s]t.go rt/*/*.s
//go:embed rt/*/*/*[^t].go rt/*/*/*[^_]????.go
//go:embed rt/*/*/*/*[^t].go rt/*/*/*/*[^_]????.go rt/*/*/*/*.s
var runtime embed.FS

// Runtime returns a Go module that holds package rt and those below it,
// without their tests.
func Runtime() fs.FS { return runtime }
