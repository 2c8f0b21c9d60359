package toolchain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// scratchName ends the scratch module's path. The rest is the import path of
// the job's folder, so that the job sees the internal packages that Go there would.
const scratchName = "pipec.job"

// scratchModule is the main module of a job that imports.
type scratchModule struct {
	path      string
	goRelease string // as in go1.26
	toolchain string
	godebug   []*modfile.Godebug
	require   map[string]string // the highest version that anyone asks for
	replace   map[module.Version]module.Version
	exclude   []*modfile.Exclude
	sums      []byte
	goMods    map[string]string // by the paths at which the go command is to see them
}

// scratch joins the project to the runtime, which displaces any pipec that the
// project has, unless the job is in pipec's own module.
func (p *Project) scratch(runtime localModule) (*scratchModule, error) {
	s := &scratchModule{
		path:    path.Join(p.importPath, scratchName),
		require: map[string]string{}, replace: map[module.Version]module.Version{}, goMods: map[string]string{},
	}
	if module.CheckImportPath(s.path) != nil { // a folder may have any name
		s.path = path.Join(p.modules[0].path(), scratchName)
	}
	for _, m := range slices.Backward(p.modules) {
		s.add(m)
		s.addReplaces(m.dir, m.file.Replace)
		s.toolchainFrom(m.file.Toolchain, m.file.Godebug)
	}
	if p.work != nil {
		s.addReplaces(p.root, p.work.Replace)
		s.addSums(filepath.Join(p.root, "go.work.sum"))
		s.toolchainFrom(p.work.Toolchain, p.work.Godebug)
	}
	if err := p.checkVendored(s.require, runtime.path()); err != nil {
		return nil, err
	}
	s.add(runtime)
	for path, m := range p.vendored {
		if !m.bypassed && path != runtime.path() && semver.Compare(m.version, s.require[path]) >= 0 {
			s.place(path, m.dir)
			s.goMods[filepath.Join(m.dir, "go.mod")] = m.goMod(path)
		}
	}
	for _, m := range p.modules {
		s.place(m.path(), m.dir)
	}
	if len(p.modules) == 0 || p.modules[0].path() != runtime.path() {
		s.place(runtime.path(), runtime.dir)
	}
	return s, nil
}

// checkVendored refuses a vendor folder that is behind go.mod, as the go command does.
func (p *Project) checkVendored(required map[string]string, runtime string) error {
	if p.vendored == nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(required)) {
		local := path == runtime || slices.ContainsFunc(p.modules, func(m localModule) bool { return m.path() == path })
		if !local && p.vendored[path].version != required[path] && (p.work == nil || p.vendored[path].version == "") {
			return fmt.Errorf("%s does not have %s %s, which go.mod requires; vendor the modules again",
				filepath.Join(p.root, "vendor"), path, required[path])
		}
	}
	return nil
}

func (s *scratchModule) add(m localModule) {
	for _, r := range m.file.Require {
		s.require[r.Mod.Path] = higher(s.require[r.Mod.Path], r.Mod.Version)
	}
	if m.file.Go != nil && version.Compare("go"+m.file.Go.Version, s.goRelease) > 0 {
		s.goRelease = "go" + m.file.Go.Version
	}
	s.exclude = append(s.exclude, m.file.Exclude...)
	s.addSums(filepath.Join(m.dir, "go.sum"))
}

func higher(a, b string) string { return slices.MaxFunc([]string{a, b}, semver.Compare) }

// addSums leaves it to the go command to miss a sum that it needs.
func (s *scratchModule) addSums(file string) {
	sums, _ := os.ReadFile(file)
	s.sums = append(append(s.sums, sums...), '\n')
}

func (s *scratchModule) toolchainFrom(toolchain *modfile.Toolchain, godebug []*modfile.Godebug) {
	s.toolchain, s.godebug = "", godebug
	if toolchain != nil {
		s.toolchain = toolchain.Name
	}
}

// addReplaces overrides what earlier files have said about the same modules.
func (s *scratchModule) addReplaces(dir string, lines []*modfile.Replace) {
	for _, line := range lines {
		if line.Old.Version == "" {
			s.dropReplaces(line.Old.Path)
		}
	}
	for _, line := range lines {
		with := line.New
		if with.Version == "" {
			with.Path = absolute(dir, with.Path)
		}
		s.replace[line.Old] = with
	}
}

func (s *scratchModule) dropReplaces(path string) {
	maps.DeleteFunc(s.replace, func(old, _ module.Version) bool { return old.Path == path })
}

// place takes a module from a folder, whatever version is asked for.
func (s *scratchModule) place(path, dir string) {
	s.dropReplaces(path)
	s.replace[module.Version{Path: path}] = module.Version{Path: dir}
	_, suffix, _ := module.SplitPathVersion(path)
	s.require[path] = cmp.Or(s.require[path], cmp.Or(module.PathMajorPrefix(suffix), "v0")+".0.0")
}

func (s *scratchModule) goMod() string {
	var text strings.Builder
	line := func(words ...string) {
		for _, word := range words {
			if word != "" {
				text.WriteString(modfile.AutoQuote(word) + " ")
			}
		}
		text.WriteString("\n")
	}
	line("module", s.path)
	line("go", strings.TrimPrefix(s.goRelease, "go"))
	if version.Compare(s.toolchain, s.goRelease) > 0 {
		line("toolchain", s.toolchain)
	}
	for _, setting := range s.godebug {
		line("godebug", setting.Key+"="+setting.Value)
	}
	for _, path := range slices.Sorted(maps.Keys(s.require)) {
		line("require", path, s.require[path])
	}
	replaced := slices.Collect(maps.Keys(s.replace))
	module.Sort(replaced)
	for _, old := range replaced {
		line("replace", old.Path, old.Version, "=>", s.replace[old].Path, s.replace[old].Version)
	}
	for _, excluded := range s.exclude {
		line("exclude", excluded.Mod.Path, excluded.Mod.Version)
	}
	return text.String()
}

// write puts the module in a folder, and returns the go command's -overlay file.
func (s *scratchModule) write(dir string) (overlay string, err error) {
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(path, content, 0o600))
		return path
	}
	write("go.mod", []byte(s.goMod()))
	write("go.sum", s.sums)
	replace := map[string]string{}
	for path, content := range s.goMods {
		replace[path] = write(fmt.Sprint("vendored-", len(replace), ".mod"), []byte(content))
	}
	listing, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // strings always encode
	overlay = write("overlay.json", listing)
	if err != nil {
		return "", unusable(err)
	}
	return overlay, nil
}
