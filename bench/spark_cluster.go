package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// sparkCluster is a master and two workers of one core each, on loopback.
type sparkCluster struct {
	Master string
	Env    []string
	cmd    *exec.Cmd
}

func startSpark(ctx context.Context, h *harness) (*sparkCluster, error) {
	if _, err := exec.LookPath("spark-submit"); err != nil {
		return nil, fmt.Errorf("no Spark: run .ci/run install, and add ~/.cache/pipec-ci/spark/bin to the PATH: %w", err)
	}
	program, err := h.goBuild(ctx, filepath.Join(h.root, "../internal/spark/loopback"), "loopback")
	if err != nil {
		return nil, err
	}
	c := &sparkCluster{cmd: exec.Command(program)}
	c.cmd.Stderr = os.Stderr
	if c.cmd.Dir, err = os.MkdirTemp(h.scratch, "spark"); err != nil {
		return nil, err
	}
	printed, err := c.cmd.StdoutPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	if err := json.NewDecoder(printed).Decode(c); err != nil {
		return nil, errors.Join(fmt.Errorf("starting Spark: %w", err), c.stop())
	}
	return c, nil
}

func (c *sparkCluster) stop() error {
	_ = c.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	return c.cmd.Wait()
}

// submit gives the command that runs an application on both workers.
func (c *sparkCluster) submit(args ...string) []string {
	return slices.Concat([]string{"env"}, c.Env,
		[]string{"spark-submit", "--master", c.Master, "--total-executor-cores", "2", "--conf", "spark.log.level=ERROR"}, args)
}
