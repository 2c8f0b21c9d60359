package codegen

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/codegen/scalar"
)

// linker resolves the placeholders of scalar.GoName, so that nothing in a file
// shadows or collides with the user's names. A name of the job's own package
// is fixed, so ours gives way; an imported package gives way with an alias.
type linker struct {
	// guest is set if the file joins a package of the user's. Go refuses an import
	// that is named like anything in that package, its tests included, so all
	// but rt and the standard library get names that nobody would choose.
	guest bool

	identifiers []*ast.Ident // those that scopes resolve, in order
	taken       map[string]bool
	variables   map[string]bool   // names that are used as more than a qualifier
	renamed     map[string]string // from the name in the text
	imports     map[string]string // paths, by name
	blank       []string          // paths that are imported for their effects
}

// link returns the final text of a file. public lists the names that it declares
// for the user, and is empty unless the file joins a package of theirs.
func link(text []byte, public []string) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	l := &linker{guest: len(public) > 0, taken: map[string]bool{}, variables: map[string]bool{}, renamed: map[string]string{}, imports: map[string]string{}}
	for _, decl := range file.Decls[1:] {
		l.collect(decl)
	}
	if err := l.yieldToOwnNames(public); err != nil {
		return nil, err
	}
	l.keepImports(file.Imports)
	l.addImports()
	if len(l.renamed) == 0 {
		return text, nil
	}
	offset := files.File(file.Pos()).Offset
	var linked strings.Builder
	linked.Write(text[:offset(file.Decls[0].Pos())])
	linked.WriteString(l.importBlock())
	done := offset(file.Decls[0].End())
	for _, id := range l.identifiers {
		if name, ok := l.renamed[id.Name]; ok {
			linked.Write(text[done:offset(id.Pos())])
			linked.WriteString(name)
			done = offset(id.End())
		}
	}
	linked.Write(text[done:])
	return format.Source([]byte(linked.String()))
}

// collect notes the identifiers of a declaration, but for fields and methods.
func (l *linker) collect(decl ast.Decl) {
	members, qualifiers := map[ast.Node]bool{}, map[ast.Node]bool{}
	ast.Inspect(decl, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			members[n.Sel], qualifiers[n.X] = true, true
		case *ast.KeyValueExpr:
			members[n.Key] = true
		case *ast.FuncDecl:
			members[n.Name] = n.Recv != nil
		case *ast.StructType:
			for _, field := range n.Fields.List {
				for _, name := range field.Names {
					members[name] = true
				}
			}
		case *ast.Ident:
			if !members[n] {
				l.identifiers, l.taken[n.Name] = append(l.identifiers, n), true
				l.variables[n.Name] = l.variables[n.Name] || !qualifiers[n]
			}
		}
		return true
	})
}

func (l *linker) fresh(stem string) string {
	name := stem
	for i := 2; l.taken[name] || types.Universe.Lookup(name) != nil || name == "main" || name == "init"; i++ {
		name = stem + strconv.Itoa(i)
	}
	l.taken[name] = true
	return name
}

func (l *linker) yieldToOwnNames(public []string) error {
	var own []string
	for _, id := range l.identifiers {
		if name, ok := scalar.Placeholder(id.Name); ok && name.Path == "" && l.renamed[id.Name] == "" {
			l.renamed[id.Name], l.taken[name.Name] = name.Name, true
			own = append(own, name.Name)
		}
	}
	for _, name := range own {
		if slices.Contains(public, name) {
			return fmt.Errorf("the package declares %s, and so would the generated file; rename it or the job", name)
		}
		if types.Universe.Lookup(name) == nil {
			l.renamed[name] = l.fresh(name)
		}
	}
	return nil
}

// keepImports notes the file's own imports.
func (l *linker) keepImports(specs []*ast.ImportSpec) {
	for _, spec := range specs {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "_" {
			l.blank = append(l.blank, imported)
			continue
		}
		if l.guest && strings.HasPrefix(imported, rtPath+"/") {
			l.renamed[name] = l.fresh("rt" + name)
		}
		if renamed, ok := l.renamed[name]; ok {
			l.variables[renamed], name = l.variables[name], renamed
		}
		l.imports[name] = imported
	}
}

func (l *linker) addImports() {
	for _, id := range l.identifiers {
		pkg, ok := scalar.Placeholder(id.Name)
		if !ok || l.renamed[id.Name] != "" {
			continue
		}
		name := pkg.Package
		if l.imports[name] != pkg.Path || l.variables[name] {
			if l.taken[name] || l.guest && !isStandard(pkg.Path) {
				name += "pkg"
			}
			name = l.fresh(name)
		}
		l.renamed[id.Name], l.imports[name] = name, pkg.Path
	}
}

// isStandard may take a module without a dot in its name for the standard library.
func isStandard(imported string) bool {
	first, _, _ := strings.Cut(imported, "/")
	return !strings.Contains(first, ".")
}

// importBlock lists the standard library first. gofmt sorts each group.
func (l *linker) importBlock() string {
	var standard, others strings.Builder
	add := func(name, imported string) {
		group := &standard
		if !isStandard(imported) {
			group = &others
		}
		if name == path.Base(imported) && !l.misnamed(imported) {
			name = ""
		}
		fmt.Fprintf(group, "%s %q\n", name, imported)
	}
	for _, name := range slices.Sorted(maps.Keys(l.imports)) {
		add(name, l.imports[name])
	}
	for _, imported := range l.blank {
		add("_", imported)
	}
	return "import (\n" + standard.String() + "\n" + others.String() + ")"
}

// misnamed reports whether a user's package is not named after its folder.
func (l *linker) misnamed(imported string) bool {
	return slices.ContainsFunc(l.identifiers, func(id *ast.Ident) bool {
		pkg, ok := scalar.Placeholder(id.Name)
		return ok && pkg.Path == imported && pkg.Package != path.Base(imported)
	})
}
