package compile

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/codegen"
	"github.com/pipec-dev/pipec/ir"
)

// CheckWidth refuses a job that carries too many columns to be built. It takes the place of Optimise.
func (j *Job) CheckWidth() error {
	// Only the passes know which columns are carried, but they take time, and add few.
	if !slices.ContainsFunc(j.Plan.Nodes(), func(n ir.Node) bool { return len(n.Columns()) > codegen.MaxWidth/2 }) {
		return nil
	}
	err := j.Optimise(Options{NoData: true})
	if err == nil {
		err = codegen.CheckWidth(j.Plan)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", j.Plan.File, err)
	}
	return nil
}
