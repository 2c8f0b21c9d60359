package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const mostSerial = 0.03

// serialTimes divides a run with one worker. All but elapsed come from package rt/serial.
type serialTimes struct {
	Shared, OneTask, Between, Source, Sink, Memory, Sync, Disk time.Duration

	elapsed time.Duration
}

// parts lists what more workers cannot share. The first is all that the job cannot time itself.
func (t serialTimes) parts() []time.Duration {
	inside := []time.Duration{t.Between, t.OneTask, t.Source, t.Sink, t.Memory, t.Sync}
	outside := t.elapsed - t.Shared - t.Disk
	for _, part := range inside {
		outside -= part
	}
	return append([]time.Duration{outside}, inside...)
}

func (t serialTimes) share() float64 { return 1 - t.Shared.Seconds()/(t.elapsed-t.Disk).Seconds() }

// reportSerial shows the part of each job's time that more workers cannot share.
func reportSerial(ctx context.Context, h *harness) error {
	if err := makeInputs(ctx, h, h.jobs); err != nil {
		return err
	}
	compiler, err := h.goBuild(ctx, filepath.Dir(h.root), "pipec", h.tags()+",pipec_serial")
	if err != nil {
		return err
	}
	results := table{{"job", "1 worker", "start, exit", "between stages", "one task", "source", "sink", "memory", "sync", "serial share", "disk"}}
	milliseconds := func(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }
	for _, j := range h.jobs {
		t, err := timeSerialParts(ctx, pipec{compiler, h}, j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		row := []string{j.name, milliseconds(t.elapsed - t.Disk)}
		for _, part := range t.parts() {
			row = append(row, milliseconds(part))
		}
		results = append(results, append(row, marked(fmt.Sprintf("%.1f%%", 100*t.share()), t.share() >= mostSerial), milliseconds(t.Disk)))
	}
	bandwidth, err := diskBandwidth(h.scratch)
	results.print(fmt.Sprintf("Milliseconds, of the run with the median share among %d. A ! marks a share of %g%% or more. "+
		"Waiting for the disk, which writes and syncs %.0f MB/s, is left out of the rest.", h.runs, 100*mostSerial, bandwidth/1e6))
	return err
}

func timeSerialParts(ctx context.Context, compiler pipec, j job) (serialTimes, error) {
	h := compiler.harness
	source, err := h.pipeFor(j)
	// The binaries in .work/bin are for running by hand, which these are not.
	binary, report := filepath.Join(h.scratch, j.pipe), filepath.Join(h.scratch, "serial.json")
	if err == nil {
		err = errors.Join(compiler.build(ctx, h.home, source, binary), os.Setenv("PIPEC_SERIAL", report))
	}
	if err != nil {
		return serialTimes{}, err
	}
	command := []string{binary, "--workers", "1"}
	if j.memory != "" {
		command = append(command, "--memory", j.memory)
	}
	runs := make([]serialTimes, h.runs)
	for i := range runs {
		cost, runErr := h.runFresh(ctx, h.home, j, entrant{command: command})
		text, readErr := os.ReadFile(report)
		// Overwriting the report would cost the next run a millisecond.
		if err := cmp.Or(runErr, readErr, json.Unmarshal(text, &runs[i]), os.Remove(report)); err != nil {
			return serialTimes{}, err
		}
		runs[i].elapsed = cost.Elapsed
	}
	slices.SortFunc(runs, func(a, b serialTimes) int { return cmp.Compare(a.share(), b.share()) })
	return runs[len(runs)/2], os.RemoveAll(filepath.Join(h.home, j.output()))
}

// diskBandwidth is the bytes a second of a plain write and sync.
func diskBandwidth(folder string) (float64, error) {
	file, err := os.Create(filepath.Join(folder, "bandwidth"))
	if err != nil {
		return 0, err
	}
	content := slices.Repeat([]byte("bandwidth\n"), 25<<20)
	start := time.Now()
	_, err = file.Write(content)
	err = errors.Join(err, file.Sync(), file.Close())
	return float64(len(content)) / time.Since(start).Seconds(), err
}
