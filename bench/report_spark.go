package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/measure"
)

func init() {
	commands["spark"], commands["spark-costs"] = reportSpark, reportSparkCosts
	jobsOf["spark"] = []job{{name: "sort", query: sortRecords}, {name: "join_wide", query: joinWide}, {name: "group_many", query: groupMany}}
}

// sparkScales are the jobs' sizes at -scale 1, at which pipec spends under a quarter of its time starting.
var sparkScales = map[string]float64{"sort": 4, "join_wide": 4, "group_many": 8}

// startupScale leaves a job next to no rows.
const startupScale = 0.0001

// reportSpark races pipec against Spark SQL on one cluster, from spark-submit's start to its end.
func reportSpark(ctx context.Context, h *harness) (err error) {
	cluster, err := startSpark(ctx, h)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.stop()) }()
	p, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	results := table{{"job", "scale", "pipec", "Spark SQL", "Spark SQL / pipec"}}
	for _, j := range h.jobs {
		var full, idle []measure.Cost
		scale := h.scale * sparkScales[j.name]
		if idle, err = raceOnSpark(ctx, p, cluster, j, startupScale); err == nil {
			full, err = raceOnSpark(ctx, p, cluster, j, scale)
		}
		if err != nil {
			break
		}
		cell := func(i int) string {
			return fmt.Sprintf("%.1f (%.0f%%)", full[i].Elapsed.Seconds(), 100*idle[i].Elapsed.Seconds()/full[i].Elapsed.Seconds())
		}
		results = append(results, []string{j.name, fmt.Sprint(scale), cell(0), cell(1), ratioCell(full[1].Elapsed, full[0].Elapsed)})
	}
	caption := fmt.Sprintf("Seconds, median of %d, on two workers of one core each (the share of start-up: the same job on next to no rows).", h.runs)
	if !h.check {
		caption += " Results were not checked."
	}
	results.print(caption)
	return err
}

// raceOnSpark returns pipec's cost and Spark SQL's. The inputs are too large to keep.
func raceOnSpark(ctx context.Context, p pipec, cluster *sparkCluster, j job, scale float64) (costs []measure.Cost, err error) {
	h := p.harness
	home := filepath.Join(h.scratch, j.name)
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	if err := dataset.Make(ctx, home, scale, j.inputs); err != nil {
		return nil, err
	}
	script := filepath.Join(home, "query.py")
	if err := errors.Join(os.WriteFile(script, []byte(sparkSQL(j)), 0o644), p.buildForSpark(ctx, home, j)); err != nil {
		return nil, err
	}
	entrants := []entrant{
		{pipecName, cluster.submit("--executor-memory", "1g", filepath.Join(home, "driver.py"), "--memory", "3GiB", "--quiet")},
		{"Spark SQL", cluster.submit("--executor-memory", "4g", "--conf", "spark.sql.shuffle.partitions=32", script)},
	}
	if !h.check {
		return h.race(ctx, home, j, entrants, nil)
	}
	r := referee{shape: j.result}
	costs, err = h.race(ctx, home, j, entrants, func(ctx context.Context, entrant, output string) error {
		if err := joinSparkParts(output); err != nil {
			return err
		}
		return r.inspect(ctx, entrant, output)
	})
	if r.reference != nil {
		err = errors.Join(err, r.reference.Close())
	}
	return costs, err
}

func (p pipec) buildForSpark(ctx context.Context, folder string, j job) error {
	return runTool(ctx, folder, p.compiler, "build", "--target", "spark", filepath.Join(p.harness.root, j.source()), "-o", folder)
}

// sparkSQL returns a PySpark program in which every row stays in the JVM. It writes a folder of parts.
func sparkSQL(j job) string {
	script := "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()\n"
	for _, table := range j.inputs {
		var schema []string
		for _, column := range table.Columns {
			schema = append(schema, column.Name+" "+strings.Replace(string(column.Type), string(dataset.Text), "STRING", 1))
		}
		script += fmt.Sprintf("spark.read.csv(%q, schema=%q, header=True, escape='\"').createTempView(%q)\n", table.Path(), strings.Join(schema, ", "), table.Name)
	}
	query := j.sql
	if strings.HasPrefix(query, "FROM") {
		query = "SELECT * " + query
	}
	return script + fmt.Sprintf("spark.sql(%q).write.csv(%q, header=True, escape='\"', ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False)\n", query, j.output())
}

// joinSparkParts replaces a folder of parts, if path is one, with a file.
func joinSparkParts(path string) error {
	parts, err := filepath.Glob(path + "/part-*")
	if len(parts) == 0 {
		return err
	}
	joined, err := os.Create(path + ".joined")
	if err != nil {
		return err
	}
	for i, part := range parts {
		err = errors.Join(err, appendPart(joined, part, i > 0), os.Remove(part))
	}
	return errors.Join(err, joined.Close(), os.RemoveAll(path), os.Rename(joined.Name(), path))
}

func appendPart(to io.Writer, path string, skipHeader bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	from := bufio.NewReader(file)
	if skipHeader {
		_, _ = from.ReadString('\n') // the copy meets the same error
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, file.Close())
}

// reportSparkCosts runs cmd/sparkcosts in a job's place.
func reportSparkCosts(ctx context.Context, h *harness) (err error) {
	p, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	standIn, err := h.goBuild(ctx, h.root, "sparkcosts")
	if err != nil {
		return err
	}
	if err := errors.Join(p.buildForSpark(ctx, h.scratch, job{query: filter}), os.Rename(standIn, filepath.Join(h.scratch, "pipec-job"))); err != nil {
		return err
	}
	cluster, err := startSpark(ctx, h)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.stop()) }()
	command := cluster.submit(filepath.Join(h.scratch, "driver.py"))
	printed, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, printed)
	}
	results := table{{"cost", "measured"}}
	for line := range strings.Lines(string(printed)) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), "\t"); found {
			results = append(results, []string{name, value})
		}
	}
	results.print("What Spark and the driver add to a job, on two workers of one core each.")
	return nil
}
