package codegen

import "github.com/pipec-dev/pipec/ir"

type checkpoints struct{}

func (g *generator) describeRun() {}

func (g *generator) addCheckpoint(n *ir.Checkpoint) operator { panic("not built yet") }
