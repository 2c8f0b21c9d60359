package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/measure"
)

// joinOrders are the six ways to write join_wide's joins.
var joinOrders = []struct{ name, joins string }{
	{"lineitem, orders, customer", "lineitem | join orders on " + onOrder + " | join customer on " + onCustomer},
	{"lineitem, customer, orders", "lineitem | cross join customer | join orders on " + onOrder + " and " + onCustomer},
	{"orders, lineitem, customer", "orders | join lineitem on " + onOrder + " | join customer on " + onCustomer},
	{"orders, customer, lineitem", "orders | join customer on " + onCustomer + " | join lineitem on " + onOrder},
	{"customer, orders, lineitem", "customer | join orders on " + onCustomer + " | join lineitem on " + onOrder},
	{"customer, lineitem, orders", "customer | cross join lineitem | join orders on " + onOrder + " and " + onCustomer},
}

const (
	onOrder    = "l_orderkey == o_orderkey"
	onCustomer = "o_custkey == c_custkey"
)

// A buildSite is a folder to compile in, and so what the planner gets to see.
type buildSite struct{ name, folder string }

// reportOrders shows how much join_wide's time depends on how it is written and where it is built.
func reportOrders(ctx context.Context, h *harness) error {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	sites, err := makeBuildSites(ctx, h)
	if err != nil {
		return err
	}
	var entrants []entrant
	for i, order := range joinOrders {
		source := filepath.Join(h.scratch, fmt.Sprintf("order%d.pipe", i))
		if err := writeJoinOrder(source, order.joins); err != nil {
			return err
		}
		for s, site := range sites {
			binary := filepath.Join(h.scratch, fmt.Sprintf("order%d-site%d", i, s))
			if err := compiler.build(ctx, site.folder, source, binary); err != nil {
				return err
			}
			entrants = append(entrants, entrant{order.name + " built beside " + site.name, []string{binary}})
		}
	}
	costs, err := h.checkedRace(ctx, job{name: joinWide.pipe, query: joinWide}, entrants)
	if err != nil {
		return err
	}

	best := slices.MinFunc(costs, func(a, b measure.Cost) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
	results := table{{"inputs as written"}}
	for _, site := range sites {
		results[0] = append(results[0], "built beside "+site.name)
	}
	for i, order := range joinOrders {
		row := []string{order.name}
		for _, cost := range costs[i*len(sites):][:len(sites)] {
			row = append(row, costCell(cost)+" "+ratioCell(cost.Elapsed, best.Elapsed))
		}
		results = append(results, row)
	}
	results.print(h.costLegend() + " Each ratio is to the best time.")
	return nil
}

func makeBuildSites(ctx context.Context, h *harness) ([]buildSite, error) {
	empty, opposite := filepath.Join(h.scratch, "empty"), filepath.Join(h.scratch, "opposite")
	if err := dataset.Make(ctx, h.home, h.scale, joinWide.inputs); err != nil {
		return nil, err
	}
	misleading := []dataset.Table{dataset.TinyLineitem, dataset.Orders, dataset.BigCustomer}
	if err := dataset.Make(ctx, opposite, h.scale, misleading); err != nil {
		return nil, err
	}
	return []buildSite{{"the data", h.home}, {"no data", empty}, {"opposite sizes", opposite}}, os.Mkdir(empty, 0o755)
}

// writeJoinOrder writes join_wide with other joins between its sources and its select.
func writeJoinOrder(path, joins string) error {
	original, err := os.ReadFile(joinWide.source())
	if err != nil {
		return err
	}
	sources, pipeline, _ := strings.Cut(string(original), "\nlineitem\n")
	_, rest, found := strings.Cut(pipeline, "| select")
	if !found {
		return errors.New(joinWide.source() + " has no pipeline that starts at lineitem and has a select")
	}
	return os.WriteFile(path, []byte(sources+"\n"+joins+"\n  | select"+rest), 0o644)
}
