package scalar

import (
	"encoding/hex"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/ir"
)

// What a user's name may be called depends on every other name in the file. So
// it is first written as a placeholder, which package codegen resolves once the
// file is whole. No other identifier has an underscore after these words.
const (
	ownMark    = "own_"
	importMark = "import_"
)

// GoName refers to a name in the user's code.
func GoName(name ir.GoName) *jen.Statement {
	if name.Path == "" {
		return jen.Id(ownMark + name.Name)
	}
	return jen.Id(importMark + hex.EncodeToString([]byte(name.Path)) + "_" + name.Package).Dot(name.Name)
}

// Placeholder reads an identifier that GoName wrote: a Name of the job's own
// package, or the Path and Package of an import.
func Placeholder(identifier string) (ir.GoName, bool) {
	if name, ok := strings.CutPrefix(identifier, ownMark); ok {
		return ir.GoName{Name: name}, true
	}
	rest, marked := strings.CutPrefix(identifier, importMark)
	encoded, name, _ := strings.Cut(rest, "_")
	path, err := hex.DecodeString(encoded)
	return ir.GoName{Path: string(path), Package: name}, marked && err == nil
}
