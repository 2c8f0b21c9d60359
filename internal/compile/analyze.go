package compile

import (
	"github.com/pipec-dev/pipec/codegen"
	"github.com/pipec-dev/pipec/internal/toolchain"
)

// Analyzer is Program for a run that changes nothing and measures each node.
func (j *Job) Analyzer() toolchain.Program {
	program := j.Program()
	program.Key = append(program.Key, "analyzer")
	program.Source = func() ([]byte, error) { return codegen.Analyzer(j.Plan) }
	return program
}
