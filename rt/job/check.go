//go:build pipec_check

package job

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	osexec "os/exec"
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/rt/exec"
	"github.com/pipec-dev/pipec/rt/spill"
)

// runForTest obeys the variables by which a test steers a job:
//
//	PIPEC_STARVE=1     leaves operators a few kilobytes
//	PIPEC_PROCESSES=N  cuts each stage into N tasks, each run by a process of its own
//	PIPEC_FAULT=HOW:N  does something to the Nth file operation; see fault
func runForTest(ctx context.Context, plan *exec.Plan, config *exec.Config) (handled bool, err error) {
	config.Starve = os.Getenv("PIPEC_STARVE") != ""
	if steering := os.Getenv("PIPEC_FAULT"); steering != "" {
		config.Files.Fault = fault(steering)
		config.Spill.(*spill.Folder).Files = config.Files
	}
	if os.Getenv("PIPEC_TASK") != "" {
		return true, serveTask(ctx, plan, *config)
	}
	if parts, err := strconv.Atoi(os.Getenv("PIPEC_PROCESSES")); err == nil {
		return true, plan.Distribute(ctx, *config, parts, runInProcess)
	}
	return false, nil
}

func serveTask(ctx context.Context, plan *exec.Plan, config exec.Config) error {
	var task exec.Task
	if err := gob.NewDecoder(os.Stdin).Decode(&task); err != nil {
		return err
	}
	var pages []exec.Page
	err := plan.RunTask(ctx, config, task, func(page exec.Page) error {
		page.Data = slices.Clone(page.Data)
		pages = append(pages, page)
		return nil
	})
	if err != nil {
		return err
	}
	return gob.NewEncoder(os.Stdout).Encode(pages)
}

func runInProcess(task exec.Task) (pages []exec.Page, err error) {
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(task); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := osexec.Command(self, os.Args[1:]...)
	process.Env, process.Stdin, process.Stderr = append(os.Environ(), "PIPEC_TASK=1"), &input, os.Stderr
	output, err := process.Output()
	if err != nil {
		return nil, fmt.Errorf("stage %d, task %d: %w", task.Stage, task.Index, err)
	}
	fmt.Fprintf(os.Stderr, "stage %d, task %d: %d pages in\n", task.Stage, task.Index, len(task.Pages))
	return pages, gob.NewDecoder(bytes.NewReader(output)).Decode(&pages)
}
