package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/bench/dataset"
)

func init() { commands["outputs"] = reportOutputs }

// partsFolder is where the jobs of this report write, below outputFolder.
const partsFolder = "parts"

// An outputCase is the sort job with another stage in place of its sort.
type outputCase struct {
	name, stage string
	input       dataset.Table
}

// outputCases start with the plain sort, grouped and sorted, with which the rest are compared.
func outputCases() []outputCase {
	cases := []outputCase{{"sort", "sort by key", dataset.Records}}
	for _, method := range []string{"grouped", "sorted", "rsorted", "fsorted", "hashsorted"} {
		cases = append(cases, outputCase{method, "output " + method + " by key", dataset.Records})
	}
	return append(cases,
		outputCase{"rsorted desc", "output rsorted by key desc", dataset.Records},
		outputCase{"fsorted desc", "output fsorted by key desc with (machines: 2, cores: 4)", dataset.Records},
		outputCase{"sorted, half on one key", "output sorted by key", dataset.SkewedRecords})
}

// reportOutputs times the output methods, and shows how equal their parts are.
func reportOutputs(ctx context.Context, h *harness) error {
	j := job{name: "outputs", query: query{pipe: partsFolder, inputs: []dataset.Table{dataset.Records, dataset.SkewedRecords}}}
	if err := dataset.Make(ctx, h.home, h.scale, j.inputs); err != nil {
		return err
	}
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	cases := outputCases()
	var entrants []entrant
	for i, c := range cases {
		binary := filepath.Join(h.scratch, fmt.Sprint("output", i))
		if err := c.build(ctx, compiler, binary, j.output()+"/"); err != nil {
			return err
		}
		entrants = append(entrants, entrant{c.name, []string{binary}}, entrant{c.name + " in " + spillMemory, []string{binary, "--memory", spillMemory}})
	}
	uneven := map[string]float64{}
	costs, err := h.race(ctx, h.home, j, entrants, func(_ context.Context, name, output string) (err error) {
		uneven[name], err = unevenness(output)
		return err
	})
	if err != nil {
		return err
	}
	results := table{{"job", "time", "to sort", "to grouped", "to sorted", "in " + spillMemory, "parts off equal"}}
	elapsed := func(i int) time.Duration { return costs[2*i].Elapsed }
	for i, c := range cases {
		results = append(results, []string{
			c.name, costCell(costs[2*i]), ratioCell(elapsed(i), elapsed(0)), ratioCell(elapsed(i), elapsed(1)), ratioCell(elapsed(i), elapsed(2)),
			costCell(costs[2*i+1]), fmt.Sprintf("%.2f%%", 100*max(uneven[entrants[2*i].name], uneven[entrants[2*i+1].name])),
		})
	}
	results.print(h.costLegend() + " The sort writes one part, and the others 8. The last column is for the part furthest from the mean.")
	return nil
}

func (c outputCase) build(ctx context.Context, compiler pipec, binary, folder string) error {
	text, err := os.ReadFile(sortRecords.source())
	if err != nil {
		return err
	}
	changed := strings.NewReplacer("sort by key", c.stage, dataset.Records.Path(), c.input.Path(), sortRecords.output(), folder).Replace(string(text))
	if err := os.WriteFile(binary+".pipe", []byte(changed), 0o644); err != nil {
		return err
	}
	return compiler.build(ctx, compiler.harness.home, binary+".pipe", binary)
}

// unevenness returns the most by which a part's rows differ from the mean, as a fraction of it.
func unevenness(folder string) (float64, error) {
	text, err := os.ReadFile(filepath.Join(folder, "_index.json"))
	if err != nil {
		return 0, err
	}
	var index struct{ Parts []struct{ Rows float64 } }
	if err := json.Unmarshal(text, &index); err != nil {
		return 0, err
	}
	var mean float64
	var rows []float64
	for _, part := range index.Parts {
		mean, rows = mean+part.Rows/float64(len(index.Parts)), append(rows, part.Rows)
	}
	return math.Max(slices.Max(rows)/mean-1, 1-slices.Min(rows)/mean), nil
}
