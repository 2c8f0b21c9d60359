package compile

import (
	"errors"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
)

const sharedPlaces = "a shared path, on S3 or in a database"

// checkForCluster reports what only one machine can do. Where a param or the
// environment decides that, the job refuses it as it starts.
func checkForCluster(plan *ir.Plan) error {
	var mistakes dsl.Diagnostics
	refuse := func(at ir.Pos, message, note string) {
		start := dsl.Position(at)
		if !slices.ContainsFunc(mistakes, func(d dsl.Diagnostic) bool { return d.Range.Start == start }) {
			file := dsl.File{Name: plan.File, Lines: plan.Lines}
			mistakes = append(mistakes, file.Diagnose(dsl.Range{Start: start, End: start}, message, note))
		}
	}
	for _, n := range plan.Nodes() {
		if scan, ok := n.(*ir.Scan); ok && scan.Source.ReadsStdin() {
			refuse(scan.Source.Pos, "standard input cannot be read on a cluster", "put the data on "+sharedPlaces+", and name it here")
		}
		if s, ok := ir.ConnectorOf(n).(*ir.Store); ok && s.InFolder() {
			refuse(s.Pos, "an embedded store cannot be shared by the machines of a cluster",
				`keep it in Redis, with kv("redis://HOST:6379/0", map: "`+s.Label+`"), or write kv() if it is for one run`)
		}
	}
	if mistakes == nil {
		return nil
	}
	mistakes.Sort()
	return mistakes
}

// adviseForCluster changes the checker's advice on go(), which is no way out on a cluster.
func adviseForCluster(err error) error {
	mistakes, _ := errors.AsType[dsl.Diagnostics](err)
	for i, d := range mistakes {
		if strings.HasPrefix(d.Message, "go(...) needs") {
			mistakes[i].Message = "go(...) cannot be used on a cluster, where no Go program is around the job"
			mistakes[i].Notes = []string{"keep the rows on " + sharedPlaces + "; imported Go functions and reduce do work there"}
		}
	}
	return err
}
