package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const outputFolder = "out"

// A harness owns the folders and helper programs of one run of the benchmark. All its paths are absolute.
type harness struct {
	options
	root string
	// home is where jobs run: it holds their inputs and outputs.
	home string
	// scratch holds what no later run needs.
	scratch string
	// launcher is cmd/measure, built.
	launcher string
	lock     *os.File
}

func newHarness(ctx context.Context, opts options) (*harness, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filter.source()); err != nil {
		return nil, fmt.Errorf("run this from the bench folder: %w", err)
	}
	h := &harness{options: opts, root: root, home: root}
	h.scratch = h.work("scratch")
	if opts.scale != 1 {
		h.home = h.work(fmt.Sprintf("scale-%g", opts.scale))
	}
	if err := os.MkdirAll(h.home+"/"+outputFolder, 0o755); err != nil {
		return nil, err
	}
	if h.launcher, err = h.goBuild(ctx, root, "measure"); err != nil {
		return nil, err
	}
	if h.lock, err = lockFile(ctx, h.work("lock")); err != nil {
		return nil, err
	}
	// A killed run may have left its files.
	if err := errors.Join(os.RemoveAll(h.scratch), os.Mkdir(h.scratch, 0o755)); err != nil {
		return nil, errors.Join(err, h.lock.Close())
	}
	return h, nil
}

func (h *harness) close() error { return errors.Join(os.RemoveAll(h.scratch), h.lock.Close()) }

// work names a file that is kept between runs.
func (h *harness) work(name string) string { return filepath.Join(h.root, ".work", name) }

// goBuild builds cmd/NAME of the module in the given folder, and gives the binary's path.
func (h *harness) goBuild(ctx context.Context, module, name string, flags ...string) (string, error) {
	binary := h.work("bin/" + name)
	return binary, runTool(ctx, module, "go", slices.Concat([]string{"build", "-buildvcs=false", "-o", binary}, flags, []string{"./cmd/" + name})...)
}

// runTool runs an untimed step, keeping standard output for the report.
func runTool(ctx context.Context, folder, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}

// lockFile waits its turn: two runs at once would remove each other's outputs and spoil each other's times.
func lockFile(ctx context.Context, path string) (*os.File, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	for waited := false; ; waited = true {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), file.Close())
		}
		if !waited {
			log.Print("waiting for another run of the benchmark to end")
		}
		time.Sleep(200 * time.Millisecond)
	}
}
