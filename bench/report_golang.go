package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/pipec-dev/pipec/bench/perrow"
)

func init() { commands["golang"] = reportGolang }

const (
	golangRows = 10_000_000
	// smallRuns is how many runs on 100 rows the median is taken of.
	smallRuns = 201
)

// golangProgram is testdata/golang, built.
type golangProgram string

// reportGolang times jobs from go() to go() against built-in expressions, plain Go and DuckDB's Go functions.
func reportGolang(ctx context.Context, h *harness) error {
	program, err := buildGolang(ctx, h)
	if err != nil {
		return err
	}
	rows := max(int(golangRows*h.scale), 1)
	report := table{{"one core", "pipec", "peer", "pipec / peer"}}
	compare := func(what string, ours, peer perrow.Timing) {
		if ours.Sum != peer.Sum {
			err = errors.Join(err, fmt.Errorf("%s: the results add up to %d and %d", what, ours.Sum, peer.Sum))
		}
		perRow := func(t perrow.Timing) string { return fmt.Sprintf("%.1f", t.Nanoseconds/float64(rows)) }
		report = append(report, []string{what, perRow(ours), perRow(peer), fmt.Sprintf("%.2fx", ours.Nanoseconds/peer.Nanoseconds)})
	}
	const fewCustomers, manyCustomers = 1000, 1_000_000
	few, fewErr := program.time(ctx, rows, fewCustomers, h.runs, 1,
		"numbers go", "numbers builtin", "string go", "string builtin", "filter", "filter plain", "join", "join plain")
	many, manyErr := program.time(ctx, rows, manyCustomers, h.runs, 1, "join", "join plain")
	small, smallErr := program.time(ctx, 100, 10, smallRuns, 0, "filter", "join")
	duck, duckErr := timeDuckFunctions(ctx, perrow.Sales(rows, fewCustomers), h.runs)
	if err := errors.Join(fewErr, manyErr, smallErr, duckErr); err != nil {
		return err
	}
	compare("Go function on numbers / built-in expression", few["numbers go"], few["numbers builtin"])
	compare("Go function on a string / built-in expression", few["string go"], few["string builtin"])
	compare("filter / plain Go loop", few["filter"], few["filter plain"])
	compare("join to 1,000 rows / plain Go map", few["join"], few["join plain"])
	compare("join to 1,000,000 rows / plain Go map", many["join"], many["join plain"])
	compare("Go function on numbers / duckdb-go", few["numbers go"], duck["numbers"])
	compare("Go function on a string / duckdb-go", few["string go"], duck["string"])
	report.print(fmt.Sprintf("Nanoseconds for each of %d rows, median of %d. DuckDB has the faster of its row and chunk functions.", rows, h.runs))
	table{
		{"100 rows, default options", "microseconds"},
		{"filter", fmt.Sprintf("%.0f", small["filter"].Nanoseconds/1000)},
		{"join", fmt.Sprintf("%.0f", small["join"].Nanoseconds/1000)},
	}.print(fmt.Sprintf("A whole run, median of %d.", smallRuns))
	return err
}

func buildGolang(ctx context.Context, h *harness) (golangProgram, error) {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return "", err
	}
	module, err := h.newModule("golang")
	if err == nil {
		err = os.CopyFS(filepath.Join(module, "perrow"), os.DirFS("perrow"))
	}
	if err != nil {
		return "", err
	}
	binary, err := compiler.buildModule(ctx, module)
	return golangProgram(binary), err
}

func (p golangProgram) time(ctx context.Context, rows, customers, runs, cores int, cases ...string) (timings map[string]perrow.Timing, err error) {
	args := []string{"-rows", strconv.Itoa(rows), "-customers", strconv.Itoa(customers), "-runs", strconv.Itoa(runs), "-cores", strconv.Itoa(cores)}
	cmd := exec.CommandContext(ctx, string(p), append(args, cases...)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	err = json.Unmarshal(output, &timings)
	return timings, err
}
