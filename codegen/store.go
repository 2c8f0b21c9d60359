package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/ir"
)

type stores struct{}

func (g *generator) addStoreAccess(n *ir.StoreAccess) operator { panic("not built yet") }

func (g *generator) addStoreSink(n *ir.Write, store *ir.Store) operator { panic("not built yet") }

func (g *generator) storeScan(n *ir.Scan, store *ir.Store) jen.Code { panic("not built yet") }
