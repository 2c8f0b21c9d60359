package codegen

import "github.com/pipec-dev/pipec/ir"

func (g *generator) addExchange(n *ir.Exchange) operator { panic("not built yet") }

func (g *generator) addReduce(n *ir.Reduce) operator { panic("not built yet") }
