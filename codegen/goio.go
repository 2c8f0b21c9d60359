package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/ir"
)

func (g *generator) addGoSink(n *ir.Write, sink *ir.GoSink) operator { panic("not built yet") }

func (g *generator) goScan(n *ir.Scan, source *ir.GoSource) jen.Code { panic("not built yet") }
