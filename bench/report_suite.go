package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/bench/measure"
)

// reportSuite races pipec and DuckDB on a set of queries, and prints how many times as fast pipec is on each and on the
// geometric mean. Processor time is there for a busy machine, on which elapsed time means little.
func reportSuite(ctx context.Context, h *harness, jobs []job) error {
	h.engines = slices.DeleteFunc(slices.Clone(h.engines), func(k engineKind) bool { return k.name != pipecName && k.name != duckDBName })
	if len(h.engines) == 0 {
		return errors.New("this report runs only pipec and duckdb")
	}
	header := []string{"query"}
	for _, kind := range h.engines {
		header = append(header, kind.name, kind.name+" CPU")
	}
	both := len(h.engines) == 2
	if both {
		header = append(header, "DuckDB / pipec", "by CPU")
	}
	results := table{header}
	var elapsed, cpu geometricMean
	unchecked := false
	err := raceAll(ctx, h, jobs, func(j job, costs map[string]measure.Cost) {
		row := []string{j.name}
		for _, kind := range h.engines {
			row = append(row, costCell(costs[kind.name]), fmt.Sprintf("%.2f", costs[kind.name].CPU.Seconds()))
		}
		if theirs, ours := costs[duckDBName], costs[pipecName]; both {
			row = append(row, elapsed.add(theirs.Elapsed, ours.Elapsed), cpu.add(theirs.CPU, ours.CPU))
		}
		results, unchecked = append(results, row), unchecked || !h.checks(j, len(h.engines))
	})
	if len(results) == 1 {
		return err
	}
	if both {
		results = append(results, []string{"geometric mean", "", "", "", "", elapsed.String(), cpu.String()})
	}
	caption := h.costLegend()
	if unchecked {
		caption += " Results were not checked."
	}
	results.print(caption)
	return err
}

type geometricMean struct{ logs, count float64 }

// add counts the ratio of a to b, and spells it.
func (m *geometricMean) add(a, b time.Duration) string {
	m.logs += math.Log(a.Seconds() / b.Seconds())
	m.count++
	return ratioCell(a, b)
}

func (m *geometricMean) String() string { return fmt.Sprintf("%.2fx", math.Exp(m.logs/m.count)) }
