package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// moduleHead lets a program import the packages beside it by their usual paths. It replaces
// the first line of the checkout's go.mod, whose requirements stay.
const moduleHead = `module github.com/pipec-dev/pipec/bench

require github.com/pipec-dev/pipec v0.0.0

replace github.com/pipec-dev/pipec => %q
`

// newModule copies testdata/NAME into a module of its own, so that this one does not require pipec, and gives its folder.
func (h *harness) newModule(name string) (string, error) {
	module, checkout := filepath.Join(h.scratch, name), filepath.Dir(h.root)
	sums, sumsErr := os.ReadFile(filepath.Join(checkout, "go.sum"))
	mod, modErr := os.ReadFile(filepath.Join(checkout, "go.mod"))
	_, requirements, _ := strings.Cut(string(mod), "\n")
	return module, errors.Join(sumsErr, modErr,
		os.CopyFS(module, os.DirFS(filepath.Join("testdata", name))),
		os.WriteFile(filepath.Join(module, "go.mod"), []byte(fmt.Sprintf(moduleHead, checkout)+requirements), 0o644),
		os.WriteFile(filepath.Join(module, "go.sum"), sums, 0o644))
}

// buildModule generates the module's jobs and builds its program.
func (p pipec) buildModule(ctx context.Context, module string) (string, error) {
	jobs, _ := filepath.Glob(filepath.Join(module, "*.pipe")) // the pattern is well formed
	if err := runTool(ctx, module, p.compiler, append([]string{"gen"}, jobs...)...); err != nil {
		return "", err
	}
	binary := p.harness.work("bin/" + filepath.Base(module))
	return binary, runTool(ctx, module, "go", "build", "-buildvcs=false", p.harness.tags(), "-o", binary)
}
