package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/measure"
)

// makeData makes the inputs of the chosen jobs.
func makeData(ctx context.Context, h *harness) error { return makeInputs(ctx, h, h.jobs) }

func makeInputs(ctx context.Context, h *harness, jobs []job) error {
	var inputs []dataset.Table
	for _, j := range jobs {
		inputs = append(inputs, j.inputs...)
	}
	return dataset.Make(ctx, h.home, h.scale, inputs)
}

// reportPeers races the engines on each job.
func reportPeers(ctx context.Context, h *harness) error {
	header := []string{"job"}
	for _, kind := range h.engines {
		header = append(header, kind.name)
	}
	results := table{append(header, "faster peer / pipec")}
	err := raceAll(ctx, h, h.jobs, func(j job, costs map[string]measure.Cost) {
		row := []string{j.name}
		for _, kind := range h.engines {
			cell := ""
			if cost, ran := costs[kind.name]; ran {
				cell = costCell(cost)
			}
			row = append(row, cell)
		}
		results = append(results, append(row, speedupCell(costs)))
	})
	if len(results) == 1 {
		return err
	}
	caption := h.costLegend()
	if !h.check || len(h.engines) < 2 {
		caption += " Results were not checked."
	}
	results.print(caption)
	return err
}

// raceAll makes the jobs' inputs and hands on each job's costs, by engine. A job that fails does not keep the others from running.
func raceAll(ctx context.Context, h *harness, jobs []job, record func(job, map[string]measure.Cost)) error {
	if err := makeInputs(ctx, h, jobs); err != nil {
		return err
	}
	engines := map[string]engine{}
	for _, kind := range h.engines {
		e, err := kind.setUp(ctx, h)
		if err != nil {
			return err
		}
		engines[kind.name] = e
	}
	var failures []error
	for _, j := range jobs {
		costs, err := raceEngines(ctx, h, engines, j)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		record(j, costs)
	}
	return errors.Join(failures...)
}

func raceEngines(ctx context.Context, h *harness, engines map[string]engine, j job) (map[string]measure.Cost, error) {
	var entrants []entrant
	// Peers go first, since the first result is the reference.
	for _, kind := range slices.Backward(h.engines) {
		if !kind.canRun(j) {
			continue
		}
		command, err := engines[kind.name].command(ctx, h.home, j)
		if err != nil {
			return nil, err
		}
		entrants = append(entrants, entrant{kind.name, command})
	}
	costs, err := h.checkedRace(ctx, j, entrants)
	byEngine := map[string]measure.Cost{}
	for i, cost := range costs {
		byEngine[entrants[i].name] = cost
	}
	return byEngine, err
}

func speedupCell(costs map[string]measure.Cost) string {
	var peers []time.Duration
	for name, cost := range costs {
		if name != pipecName {
			peers = append(peers, cost.Elapsed)
		}
	}
	ours, ran := costs[pipecName]
	if !ran || len(peers) == 0 {
		return ""
	}
	return ratioCell(slices.Min(peers), ours.Elapsed)
}
