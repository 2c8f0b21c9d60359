package check

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/spell"
)

// findGo gives what a name means in Go, or nil. A bare name is one of the job's own package.
func (c *checker) findGo(ref *dsl.Ref) types.Object {
	if pkg := c.packageOf(ref); pkg != nil {
		return pkg.Scope().Lookup(ref.Name)
	}
	return nil
}

func (c *checker) packageOf(ref *dsl.Ref) *types.Package {
	if ref.Qualifier == "" {
		return c.host.Own
	}
	return c.packages[ref.Qualifier]
}

// goKind says what sort of thing a Go name declares.
func goKind(obj types.Object) string {
	switch obj.(type) {
	case *types.Func:
		return "function"
	case *types.Const:
		return "constant"
	case *types.TypeName:
		return "type"
	}
	return "variable"
}

// goNames lists the names of one kind that the job may use from a package, which may be nil.
func (c *checker) goNames(pkg *types.Package, kind string) []string {
	if pkg == nil {
		return nil
	}
	return slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool {
		obj := pkg.Scope().Lookup(name)
		return goKind(obj) != kind || !c.visible(obj)
	})
}

func (c *checker) visible(obj types.Object) bool { return obj.Exported() || c.isOwn(obj.Pkg().Path()) }

// requireGo gives the Go function, constant or type that ref names.
func (c *checker) requireGo(ref *dsl.Ref, kind string) types.Object {
	pkg, name := c.packageOf(ref), c.text(ref)
	switch {
	case pkg != nil:
	case ref.Qualifier == "":
		c.fail(ref, "unknown Go "+kind+" "+name, `import its package with import "path", and write PACKAGE.`+name,
			"only a job that pipec gen puts in a package can use that package's names bare")
	default:
		c.abandonIfImportFailed(ref)
		c.fail(ref, "unknown package "+spell.Name(ref.Qualifier),
			cmp.Or(dsl.DidYouMean(ref.Qualifier, sortedKeys(c.packages)), "import it: import "+importOf(ref.Qualifier)))
	}
	obj := pkg.Scope().Lookup(ref.Name)
	switch {
	case obj == nil:
		near := suggest(ref.Name, kind+"s", c.goNames(pkg, kind))
		c.fail(ref, fmt.Sprintf("package %s has no %s %s", pkg.Name(), kind, ref.Name), near,
			when(near == "" && !token.IsExported(ref.Name) && pkg != c.host.Own, "only names that start with a capital letter are exported"))
	case !c.visible(obj):
		c.fail(ref, name+" is not exported", "a job can use only the names that start with a capital letter")
	case goKind(obj) != kind:
		c.fail(ref, fmt.Sprintf("%s is a %s, not a %s", name, goKind(obj), kind),
			when(goKind(obj) == "function" && kind == "constant", "call it: "+name+"(...)"),
			when(goKind(obj) == "variable", "use it through a Go function"))
	}
	return obj
}

// qualifiedFunction suggests the import that has a function which was called by its bare name.
func (c *checker) qualifiedFunction(name string) string {
	for _, qualifier := range sortedKeys(c.packages) {
		if slices.Contains(c.goNames(c.packages[qualifier], "function"), name) {
			return "write " + spell.Name(qualifier) + "." + name
		}
	}
	return ""
}

func (c *checker) goName(obj types.Object) ir.GoName {
	name := ir.GoName{Path: obj.Pkg().Path(), Package: obj.Pkg().Name(), Name: obj.Name()}
	if c.isOwn(name.Path) {
		name.Path = ""
	}
	return name
}

// goText spells a Go type for a message.
func (c *checker) goText(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string { return when(!c.isOwn(pkg.Path()), pkg.Name()) })
}
