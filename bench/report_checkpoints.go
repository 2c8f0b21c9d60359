package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/measure"
)

func init() { commands["checkpoints"] = reportCheckpoints }

var (
	checkpointInputs = []dataset.Table{dataset.Lineitem, dataset.ShuffledLineitem, dataset.Orders}

	longStages = query{pipe: "long_stages", inputs: checkpointInputs, result: compare.Shape{Columns: []compare.Column{
		{Name: "o_orderkey", Kind: compare.Exact}, {Name: "o_clerk"}, {Name: "quantity", Kind: compare.Exact}, {Name: "revenue", Kind: compare.Exact},
	}}}
	twoConsumers = query{pipe: "two_consumers", inputs: checkpointInputs, result: compare.Shape{Columns: []compare.Column{
		{Name: "o_clerk"}, {Name: "total", Kind: compare.Exact}, {Name: "comment"},
	}}}
)

// reportCheckpoints shows what the checkpoints that the optimiser inserts cost and save.
func reportCheckpoints(ctx context.Context, h *harness) error {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	if err := dataset.Make(ctx, h.home, h.scale, checkpointInputs); err != nil {
		return err
	}
	results := table{{"job", "inserted", "without", "with", "with / without", "rerun after a kill", "rerun / with"}}
	for _, q := range []query{longStages, twoConsumers} {
		row, err := checkpointRow(ctx, compiler, job{name: q.pipe, query: q})
		if err != nil {
			return err
		}
		results = append(results, row)
	}
	results.print(h.costLegend() + " A job on a small input is short, and gets no checkpoint.")
	return nil
}

func checkpointRow(ctx context.Context, compiler pipec, j job) ([]string, error) {
	h := compiler.harness
	explain := exec.CommandContext(ctx, compiler.compiler, "explain", filepath.Join(h.root, j.source()))
	explain.Dir, explain.Stderr = h.home, os.Stderr
	plan, err := explain.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", explain, err)
	}
	command, err := compiler.command(ctx, h.home, j)
	if err != nil {
		return nil, err
	}
	binary := command[0]
	costs, err := h.checkedRace(ctx, j, []entrant{
		{"without checkpoints", []string{binary, "--no-checkpoints"}}, {"with checkpoints", []string{binary, "--fresh"}},
	})
	if err != nil {
		return nil, err
	}
	without, with := costs[0], costs[1]
	var reruns []measure.Cost
	for range h.runs {
		if err := killLate(ctx, h.home, binary, with.Elapsed); err != nil {
			return nil, err
		}
		cost, err := h.runFresh(ctx, h.home, j, entrant{"rerun", command})
		if err != nil {
			return nil, err
		}
		reruns = append(reruns, cost)
	}
	rerun := measure.Summarise(reruns)
	return []string{
		j.name, strconv.Itoa(strings.Count(string(plan), "* inserted")),
		costCell(without), costCell(with), ratioCell(with.Elapsed, without.Elapsed),
		costCell(rerun), ratioCell(rerun.Elapsed, with.Elapsed),
	}, os.RemoveAll(filepath.Join(h.home, j.output()))
}

// killLate kills a run near its end, and tries earlier if it ends first.
func killLate(ctx context.Context, folder, binary string, full time.Duration) error {
	for delay := full * 9 / 10; delay > 0; delay -= full / 20 {
		limited, cancel := context.WithTimeout(ctx, delay)
		cmd := exec.CommandContext(limited, binary, "--fresh")
		cmd.Dir, cmd.Stderr = folder, os.Stderr
		err := cmd.Run()
		cancel()
		switch {
		case ctx.Err() != nil || cmd.ProcessState == nil:
			return errors.Join(ctx.Err(), err)
		case !cmd.ProcessState.Exited():
			return nil
		case !cmd.ProcessState.Success():
			return fmt.Errorf("%s: %w", cmd, err)
		}
	}
	return errors.New(binary + " always ended before it could be killed")
}
