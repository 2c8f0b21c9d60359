package main

import (
	"context"
	"os"
	"path/filepath"
)

type pipec struct {
	compiler string
	harness  *harness
}

func newPipec(ctx context.Context, h *harness) (pipec, error) {
	compiler, err := h.goBuild(ctx, filepath.Dir(h.root), "pipec", h.tags())
	return pipec{compiler: compiler, harness: h}, err
}

func (p pipec) command(ctx context.Context, folder string, j job) ([]string, error) {
	binary := p.harness.work("bin/" + j.pipe)
	source, err := p.harness.pipeFor(j)
	if err != nil {
		return nil, err
	}
	if err := p.build(ctx, folder, source, binary); err != nil {
		return nil, err
	}
	if j.memory != "" {
		return []string{binary, "--memory", j.memory}, nil
	}
	return []string{binary}, nil
}

// build compiles in folder, whose data the planner may look at.
func (p pipec) build(ctx context.Context, folder, source, binary string) error {
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return err
	}
	return runTool(ctx, folder, p.compiler, "build", source, "-o", binary)
}
