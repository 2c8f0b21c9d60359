package check

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/spell"
)

// importPath excludes relative paths, flags and the go command's patterns.
var importPath = regexp.MustCompile(`^\w[\w.~+-]*(/[\w.~+-]+)*$`)

var packagePatterns = []string{"all", "cmd", "main", "std", "tool", "work"}

// wanted is an import whose path is well formed.
type wanted struct {
	*dsl.Import
	path string
}

// importAll loads the packages that the job imports, and names them.
func (c *checker) importAll() {
	var imports []wanted
	for _, decl := range c.file.Decls {
		if decl.Import != nil && !c.attempt(func() { imports = append(imports, c.wanted(decl.Import)) }) {
			c.importFailed(wanted{Import: decl.Import})
		}
	}
	for _, w := range imports {
		if !c.isOwn(w.path) {
			c.plan.Imports = append(c.plan.Imports, w.path)
		}
	}
	slices.Sort(c.plan.Imports)
	c.plan.Imports = slices.Compact(c.plan.Imports)

	var loaded map[string]*types.Package
	var err error
	if len(c.plan.Imports) > 0 {
		if err = errors.New("no Go packages are available here"); c.host.Import != nil {
			loaded, err = c.host.Import(slices.Clone(c.plan.Imports))
		}
	}
	var missing []wanted
	for _, w := range imports {
		pkg := loaded[w.path]
		if c.isOwn(w.path) {
			pkg = c.host.Own
		}
		if pkg == nil {
			missing = append(missing, w)
		} else if !c.attempt(func() { c.bind(w, pkg) }) {
			c.importFailed(w)
		}
	}
	if err != nil && missing == nil {
		missing = imports
	}
	c.reportMissing(missing, err)
}

func (c *checker) isOwn(path string) bool { return c.host.Own != nil && c.host.Own.Path() == path }

func (c *checker) wanted(decl *dsl.Import) wanted {
	text, _ := strconv.Unquote(decl.Path)
	if !importPath.MatchString(text) || strings.Contains(text, "..") || slices.Contains(packagePatterns, text) {
		c.fail(decl, decl.Path+" is not the path of a Go package", `write it as Go's import does, starting with its module: "example.com/shop/tax"`)
	}
	return wanted{decl, text}
}

func (c *checker) bind(w wanted, pkg *types.Package) {
	name := pkg.Name()
	if name == "main" && pkg != c.host.Own {
		c.fail(w, fmt.Sprintf("%q is a program, and cannot be imported", w.path),
			"move the code to a package of its own, or generate the job into this one with pipec gen")
	}
	if !c.reachable(w.path) {
		c.fail(w, fmt.Sprintf("%q is internal to other packages", w.path))
	}
	if w.Name != nil {
		name = w.Name.String()
	}
	if c.packages[name] != nil {
		c.report(w, "two imports are called "+spell.Name(name), fmt.Sprintf("give this one another name: import NAME %q", w.path))
		return
	}
	c.packages[name] = pkg
}

// importFailed keeps the uses of an import that has been reported from being reported too.
func (c *checker) importFailed(w wanted) {
	if w.Name != nil {
		c.broken[w.Name.String()] = true
		return
	}
	c.broken[path.Base(w.path)], c.unnamedImportFailed = true, true
}

// maxCauseLines bounds what a diagnostic repeats of the Go toolchain's message.
const maxCauseLines = 10

// reportMissing gives the loader's error once, at the first import that it mentions.
func (c *checker) reportMissing(missing []wanted, err error) {
	for _, w := range missing {
		c.importFailed(w)
		if err == nil {
			c.report(w, fmt.Sprintf("cannot import %q: there is no such package", w.path))
		}
	}
	if err == nil {
		return
	}
	cause := strings.TrimSpace(err.Error())
	w := missing[max(slices.IndexFunc(missing, func(w wanted) bool { return strings.Contains(cause, w.path) }), 0)]
	lines := strings.Split(cause, "\n")
	c.report(w, fmt.Sprintf("cannot import %q", w.path), lines[:min(len(lines), maxCauseLines)]...)
}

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

// reachable reports whether Go lets the job's own package import a path. Where
// there is no such package, the Go compiler decides.
func (c *checker) reachable(path string) bool {
	end := strings.LastIndex("/"+path+"/", "/internal/")
	return c.host.Own == nil || end < 0 || end > 0 && strings.HasPrefix(c.host.Own.Path()+"/", path[:end])
}

func (c *checker) abandonIfImportFailed(ref *dsl.Ref) {
	if c.abandonIfBroken(ref.Qualifier); c.unnamedImportFailed {
		abandon()
	}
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
