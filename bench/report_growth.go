package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/measure"
)

const growthFactor = 10

// reportGrowth shows how the jobs with a memory limit fare when their inputs grow and the limit does not.
func reportGrowth(ctx context.Context, h *harness) error {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	results := table{{"job", "limit", "1x data", fmt.Sprintf("%dx data", growthFactor), "time ratio"}}
	for _, j := range h.jobs {
		if j.memory == "" {
			continue
		}
		base, err := timeAtScale(ctx, h, compiler, j, h.home, h.scale)
		if err != nil {
			return err
		}
		// Only one job's large inputs are on disk at a time.
		folder := filepath.Join(h.scratch, "grown")
		grown, err := timeAtScale(ctx, h, compiler, j, folder, h.scale*growthFactor)
		if err := errors.Join(err, os.RemoveAll(folder)); err != nil {
			return err
		}
		results = append(results,
			[]string{j.name, j.memory, costCell(base), costCell(grown), ratioCell(grown.Elapsed, base.Elapsed)})
	}
	if len(results) == 1 {
		return errors.New("none of the chosen jobs has a memory limit")
	}
	results.print(h.costLegend() + " Results were not checked.")
	return nil
}

func timeAtScale(ctx context.Context, h *harness, compiler pipec, j job, folder string, scale float64) (measure.Cost, error) {
	if err := dataset.Make(ctx, folder, scale, j.inputs); err != nil {
		return measure.Cost{}, err
	}
	command, err := compiler.command(ctx, folder, j)
	if err != nil {
		return measure.Cost{}, err
	}
	costs, err := h.race(ctx, folder, j, []entrant{{fmt.Sprintf("scale %g", scale), command}}, nil)
	if err != nil {
		return measure.Cost{}, err
	}
	return costs[0], nil
}
