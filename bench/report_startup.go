package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pipec-dev/pipec/bench/measure"
)

const (
	tinyInput = "id,name\n1,a\n2,b\n3,a\n"
	// tinyJob takes a number, so that an edit changes the generated code.
	tinyJob = `source items = csv("items.csv") { id int, name string }

items
  | where id < %d
  | group by name { n = count() }
  | write csv("counts.csv")
`
)

// reportStartup times `pipec run` on a job that does next to no work, and weighs that job's binary.
func reportStartup(ctx context.Context, h *harness) error {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(h.scratch, "items.csv"), []byte(tinyInput), 0o644); err != nil {
		return err
	}
	source, binary := filepath.Join(h.scratch, "tiny.pipe"), filepath.Join(h.scratch, "tiny")
	pipecRun := []string{compiler.compiler, "run", source}
	var edited, unchanged []measure.Cost
	for range 1 + h.runs {
		// The clock gives a job that no earlier run has cached.
		if err := os.WriteFile(source, fmt.Appendf(nil, tinyJob, time.Now().UnixNano()), 0o644); err != nil {
			return err
		}
		first, err := h.measure(ctx, h.scratch, pipecRun)
		if err != nil {
			return fmt.Errorf("running an edited job: %w", err)
		}
		second, err := h.measure(ctx, h.scratch, pipecRun)
		if err != nil {
			return fmt.Errorf("running an unchanged job: %w", err)
		}
		edited, unchanged = append(edited, first), append(unchanged, second)
	}
	if err := compiler.build(ctx, h.scratch, source, binary); err != nil {
		return err
	}
	built, err := os.Stat(binary)
	if err != nil {
		return err
	}
	// The first round only warms Go's build cache.
	table{
		{"a tiny CSV job", "measured"},
		{"`pipec run`, unchanged", millisecondsCell(unchanged[1:])},
		{"`pipec run`, just edited", millisecondsCell(edited[1:])},
		{"its binary", fmt.Sprintf("%.2f MB", float64(built.Size())/1e6)},
	}.print(fmt.Sprintf("From the command to the job's end, median of %d, with a warm Go cache.", h.runs))
	return nil
}

func millisecondsCell(runs []measure.Cost) string {
	return fmt.Sprintf("%d ms", measure.Summarise(runs).Elapsed.Milliseconds())
}
