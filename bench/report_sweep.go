package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/measure"
	"github.com/pipec-dev/pipec/bench/sweep"
)

const throughRun, throughBinary, throughPackage = "run", "binary", "package"

// A sweeper is the sweep's options.
type sweeper struct {
	cases   []sweep.Case
	through []string
	sizes   []int
	seed    int
}

func init() {
	s := &sweeper{cases: sweep.Cases, through: []string{throughRun, throughBinary, throughPackage}, sizes: []int{1000, dataset.SweepRows}}
	commands["sweep"], flagsOf["sweep"] = s.report, s.flags
}

func (s *sweeper) flags(flags *flag.FlagSet, opts *options) {
	opts.runs = 1
	flags.IntVar(&s.seed, "seed", 1, "picks the data")
	flags.Func("cases", "a regular `expression` for the names of the cases to run (default all)", func(text string) error {
		names, err := regexp.Compile(text)
		if err != nil {
			return err
		}
		s.cases = slices.DeleteFunc(slices.Clone(sweep.Cases), func(c sweep.Case) bool { return !names.MatchString(c.Name) })
		if len(s.cases) == 0 {
			return errors.New("no case matches")
		}
		return nil
	})
	flags.Func("through", "comma-separated `interfaces` from run, binary and package (default all)", func(list string) (err error) {
		s.through, err = choose(list, s.through, func(name string) string { return name })
		return err
	})
	flags.Func("rows", "comma-separated `sizes` of the data (default 1000,10000000)", func(list string) error {
		s.sizes = nil
		for text := range strings.SplitSeq(list, ",") {
			rows, err := strconv.Atoi(text)
			if err != nil || rows < 1000 {
				return fmt.Errorf("%q is not a number of at least 1000", text)
			}
			s.sizes = append(s.sizes, rows)
		}
		return nil
	})
}

// report goes on past a case that fails, so that one run shows every fault.
func (s *sweeper) report(ctx context.Context, h *harness) error {
	programs, err := s.prepare(ctx, h)
	if err != nil {
		return err
	}
	var failures []error
	for _, rows := range s.sizes {
		home, err := s.makeHome(ctx, h, rows)
		if err != nil {
			return err
		}
		var results []sweepResult
		for _, c := range s.cases {
			costs, err := s.race(ctx, programs, home, c)
			if ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				log.Print(err)
				failures = append(failures, fmt.Errorf("at %d rows: %w", rows, err))
				continue
			}
			results = append(results, sweepResult{c, costs[0], costs[1:]})
		}
		s.print(h, rows, results)
	}
	return errors.Join(failures...)
}

// sweepPrograms is what is built once for all cases and sizes.
type sweepPrograms struct {
	pipec  pipec
	duckDB duckDB
	// module holds the cases' .pipe files, and generated is the program that has them all.
	module, generated string
}

func (s *sweeper) prepare(ctx context.Context, h *harness) (p sweepPrograms, err error) {
	if p.pipec, err = newPipec(ctx, h); err != nil {
		return p, err
	}
	if p.duckDB, err = newDuckDB(ctx, h); err != nil {
		return p, err
	}
	if p.module, err = h.newModule("sweep"); err != nil {
		return p, err
	}
	entries := "package main\n\nvar jobs = map[string]func() error{\n"
	for _, c := range s.cases {
		err = errors.Join(err, os.WriteFile(p.source(c), []byte(c.Pipe(sweepJob(c).output())), 0o644))
		entries += fmt.Sprintf("\t%q: entry(%s),\n", c.Name, sweepFunction(c))
	}
	err = errors.Join(err, os.WriteFile(filepath.Join(p.module, "jobs.go"), []byte(entries+"}\n"), 0o644))
	if err == nil && slices.Contains(s.through, throughPackage) {
		p.generated, err = p.pipec.buildModule(ctx, p.module)
	}
	return p, err
}

// sweepFunction names the case's file, and so its generated function.
func sweepFunction(c sweep.Case) string { return "Job" + strings.ReplaceAll(c.Name, "_", "") }

func (p sweepPrograms) source(c sweep.Case) string {
	return filepath.Join(p.module, strings.ToLower(sweepFunction(c))+".pipe")
}

func sweepJob(c sweep.Case) job {
	j := job{name: c.Name, query: query{pipe: c.Name, sql: c.SQL, suffix: c.Suffix, copyOptions: c.CopyOptions}}
	for _, source := range c.Sources() {
		j.inputs = append(j.inputs, source.Table)
	}
	return j
}

// makeHome gives a folder to run in, with the data of one size.
func (s *sweeper) makeHome(ctx context.Context, h *harness, rows int) (string, error) {
	name := fmt.Sprintf("seed-%d-rows-%d", s.seed, rows)
	home, data := filepath.Join(h.scratch, name), filepath.Join(h.root, dataset.Folder, "sweep", name)
	err := errors.Join(os.MkdirAll(home, 0o755), os.MkdirAll(data, 0o755), os.Symlink(data, filepath.Join(home, dataset.Folder)))
	if err != nil {
		return "", err
	}
	var tables []dataset.Table
	for _, c := range s.cases {
		tables = append(tables, sweepJob(c).inputs...)
	}
	return home, dataset.MakeSeeded(ctx, home, float64(rows)/dataset.SweepRows, s.seed, tables)
}

// race gives DuckDB's cost, then that of each interface.
func (s *sweeper) race(ctx context.Context, p sweepPrograms, home string, c sweep.Case) ([]measure.Cost, error) {
	h, j := p.pipec.harness, sweepJob(c)
	command, err := p.duckDB.command(ctx, home, j)
	if err != nil {
		return nil, err
	}
	entrants := []entrant{{duckDBName, command}}
	binary := h.work("bin/swept")
	commands := map[string][]string{
		throughRun:     {p.pipec.compiler, "run", p.source(c)},
		throughBinary:  {binary},
		throughPackage: {p.generated, c.Name},
	}
	for _, through := range s.through {
		entrants = append(entrants, entrant{through, commands[through]})
	}
	if slices.Contains(s.through, throughBinary) {
		err = p.pipec.build(ctx, home, p.source(c), binary)
	}
	if err == nil && slices.Contains(s.through, throughRun) {
		err = fillRunCache(ctx, home, commands[throughRun])
	}
	if err != nil {
		return nil, err
	}
	if !h.check {
		return h.race(ctx, home, j, entrants, nil)
	}
	r, err := newDigestReferee(ctx, home, j, c)
	if err != nil {
		return nil, err
	}
	return h.race(ctx, home, j, entrants, r.inspect)
}

// fillRunCache has pipec run build a job, which it does to print the job's help.
func fillRunCache(ctx context.Context, folder string, run []string) error {
	cmd := exec.CommandContext(ctx, run[0], append(run[1:], "--help")...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, output)
	}
	return nil
}

type sweepResult struct {
	sweep.Case
	duckDB measure.Cost
	pipec  []measure.Cost
}

// slowest is the cost of the interface that took longest.
func (r sweepResult) slowest() measure.Cost {
	return slices.MaxFunc(r.pipec, func(a, b measure.Cost) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
}

func (r sweepResult) lead() float64 {
	return r.duckDB.Elapsed.Seconds() / r.slowest().Elapsed.Seconds()
}

func (s *sweeper) print(h *harness, rows int, results []sweepResult) {
	slices.SortFunc(results, func(a, b sweepResult) int { return cmp.Compare(a.lead(), b.lead()) })
	report := table{slices.Concat([]string{"case", "rows"}, s.through, []string{duckDBName, "ratio", "CPU ratio", "bound by"})}
	cell := func(c measure.Cost) string {
		return fmt.Sprintf("%d / %d (%d)", c.Elapsed.Milliseconds(), c.CPU.Milliseconds(), c.PeakBytes>>20)
	}
	for _, r := range results {
		longest := slices.MinFunc(r.Sources(), func(a, b dataset.Source) int { return a.Fewer - b.Fewer })
		row := []string{r.Name, strconv.Itoa(rows / longest.Fewer)}
		for _, cost := range r.pipec {
			row = append(row, cell(cost))
		}
		slowest := r.slowest()
		report = append(report, append(row, cell(r.duckDB), ratioCell(r.duckDB.Elapsed, slowest.Elapsed), ratioCell(r.duckDB.CPU, slowest.CPU), r.Library))
	}
	report.print(fmt.Sprintf("Elapsed / processor milliseconds (peak resident MiB), median of %d, with seed %d on %d cores. "+
		"Ratios are DuckDB's time over that of pipec's slowest interface.", h.runs, s.seed, runtime.NumCPU()))
}
