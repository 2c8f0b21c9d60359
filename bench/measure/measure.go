// Package measure finds what a process costs in time and memory.
package measure

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Cost is what one process took from its start to its exit.
type Cost struct {
	Elapsed   time.Duration
	PeakBytes int64
}

// Run runs command, passing all that it prints to standard error. The peak is never below the caller's own.
func Run(ctx context.Context, command []string) (Cost, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return Cost{}, err
	}
	elapsed := time.Since(start)
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		peak *= 1024
	}
	return Cost{Elapsed: elapsed, PeakBytes: peak}, nil
}

// Summarise gives the median time of one or more runs, and their highest peak, since a limit must hold on every run.
func Summarise(runs []Cost) Cost {
	var times []time.Duration
	var peak int64
	for _, run := range runs {
		times = append(times, run.Elapsed)
		peak = max(peak, run.PeakBytes)
	}
	slices.Sort(times)
	return Cost{Elapsed: (times[(len(times)-1)/2] + times[len(times)/2]) / 2, PeakBytes: peak}
}
