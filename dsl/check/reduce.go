package check

import "github.com/pipec-dev/pipec/ir"

// keyed is what an output or an N-way join offers to a reduce straight after it.
type keyed struct {
	model  ir.Reduce   // lacks all that depends on the function
	inputs []*relation // one for each of model.From
}
