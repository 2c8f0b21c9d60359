package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/pipec-dev/pipec/bench/measure"
)

// An entrant is one way of running a job.
type entrant struct {
	name    string
	command []string
}

// race times the entrants in turn, round after round, so that drift in the machine's speed falls on all alike.
// It hands each one's last output to inspect, unless that is nil.
func (h *harness) race(ctx context.Context, folder string, j job, entrants []entrant, inspect inspector) ([]measure.Cost, error) {
	output := filepath.Join(folder, j.output())
	runs := make([][]measure.Cost, len(entrants))
	for round := 1; round <= h.runs; round++ {
		for i, e := range entrants {
			cost, err := h.runFresh(ctx, folder, j, e)
			if err == nil && inspect != nil && round == h.runs {
				err = inspect(ctx, e.name, output)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", j.name, e.name, err)
			}
			log.Printf("%s, %s: %s", j.name, e.name, costCell(cost))
			runs[i] = append(runs[i], cost)
		}
	}
	costs := make([]measure.Cost, len(entrants))
	for i := range entrants {
		costs[i] = measure.Summarise(runs[i])
	}
	return costs, os.RemoveAll(output)
}

// runFresh runs an entrant with its inputs cached and no other's writes left for it to pay for.
func (h *harness) runFresh(ctx context.Context, folder string, j job, e entrant) (measure.Cost, error) {
	output := filepath.Join(folder, j.output())
	if err := errors.Join(os.RemoveAll(output), os.MkdirAll(filepath.Dir(output), 0o755)); err != nil {
		return measure.Cost{}, err
	}
	for _, table := range j.inputs {
		for _, file := range table.Files(folder) {
			if err := readIntoCache(file); err != nil {
				return measure.Cost{}, err
			}
		}
	}
	syscall.Sync()
	return h.measure(ctx, folder, e.command)
}

func readIntoCache(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, file)
	return errors.Join(err, file.Close())
}

// measure runs a command through the launcher, so that the peak memory is the command's own.
func (h *harness) measure(ctx context.Context, folder string, command []string) (measure.Cost, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, h.timeout, fmt.Errorf("took more than the -timeout of %s", h.timeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, h.launcher, command...)
	cmd.Dir, cmd.Stderr = folder, os.Stderr
	// Killing the launcher would leave the command running.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	printed, err := cmd.Output()
	if err != nil {
		return measure.Cost{}, cmp.Or(context.Cause(ctx), err)
	}
	var cost measure.Cost
	err = json.Unmarshal(printed, &cost)
	return cost, err
}
