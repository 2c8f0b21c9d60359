package main

import (
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/internal/gen"
)

type genCommand struct {
	Name  string   `placeholder:"FUNC" help:"The function's name. By default, daily_sales.pipe gives DailySales."`
	Check bool     `help:"Write nothing, and fail if a file is missing or stale."`
	Jobs  []string `arg:"" help:"The .pipe files. Each JOB.pipe gives JOB_pipe.go."`
}

// Validate is called by kong, whose errors count as wrong usage.
func (c *genCommand) Validate() error {
	switch {
	case c.Name != "" && len(c.Jobs) > 1:
		return errors.New("--name takes one job at a time")
	case c.Name != "" && (!token.IsIdentifier(c.Name) || c.Name == "_" || c.Name == "init" || c.Name == "main"):
		return fmt.Errorf("--name: %q cannot name a job's function", c.Name)
	}
	byName := map[string]string{}
	for _, job := range c.Jobs {
		name := strings.ToLower(filepath.Base(job))
		if other, ok := byName[name]; ok {
			return fmt.Errorf("%s and %s would be written to the same file", other, job)
		}
		byName[name] = job
	}
	return nil
}

func (c *genCommand) Run() error { return forEachJob(c.Jobs, c.generate) }

func (c *genCommand) generate(job string) error {
	file, err := gen.Generate(job, c.Name)
	switch {
	case err != nil || file.Fresh():
		return err
	case c.Check:
		return fmt.Errorf("%s is missing or stale; run go generate", file.Name)
	}
	if err := file.Write(); err != nil {
		return err
	}
	if missing := file.Unresolved(); len(missing) > 0 {
		fmt.Fprintf(os.Stderr, "pipec: %s needs %s, which the module lacks; run go mod tidy, and go mod vendor if you vendor\n",
			file.Name, missing[0])
	}
	return nil
}
