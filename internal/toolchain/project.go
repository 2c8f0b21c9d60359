package toolchain

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Project is the user's Go code around a job: its module, the others in its
// workspace, and what they have vendored. Nothing in it is ever written.
//
// A job that imports is built in a scratch module that requires these modules
// and the runtime. Were the user's own the main module, its go line would have
// to rise to the runtime's, which changes what older code means.
type Project struct {
	// importPath is that of the job's folder, or empty outside any module.
	importPath string
	modules    []localModule // the job's own first
	work       *modfile.WorkFile
	root       string // the folder of go.work, or else of go.mod
	vendored   map[string]vendoredModule
	tags       string
	target     []string
	cgoAllowed bool

	// What listing packages has shown.
	cgoPackage string // one that uses cgo, if any does
	unsettled  bool   // the go command has to raise some requirement
}

type localModule struct {
	dir  string
	file *modfile.File
}

func (m localModule) path() string { return m.file.Module.Mod.Path }

// FindProject returns the project that holds a folder. Its packages are read
// as for this machine, or if cross is set as for GOOS and GOARCH.
func FindProject(dir string, cross bool) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{target: hostTarget}
	if cross {
		p.target = nil
	}
	env, err := readGoEnv(dir, p.target)
	if err != nil {
		return nil, err
	}
	p.tags, p.cgoAllowed = env.flag("tags"), env.CgoEnabled == "1"
	if env.GoMod != "" && env.GoMod != os.DevNull {
		p.root = filepath.Dir(env.GoMod)
		if err := p.addModule(p.root); err != nil {
			return nil, err
		}
		within, err := filepath.Rel(p.root, dir)
		if err != nil {
			return nil, err
		}
		p.importPath = path.Join(p.modules[0].path(), filepath.ToSlash(within))
	}
	if env.GoWork != "" && env.GoWork != "off" {
		if err := p.addWorkspace(env.GoWork); err != nil {
			return nil, err
		}
	}
	if mode := env.flag("mod"); p.root != "" && (mode == "" || mode == "vendor") {
		if p.vendored, err = readVendored(filepath.Join(p.root, "vendor"), p.work != nil); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// ImportPath returns that of the job's folder, which is empty outside a module.
func (p *Project) ImportPath() string { return p.importPath }

func (p *Project) addModule(dir string) error {
	if slices.ContainsFunc(p.modules, func(m localModule) bool { return m.dir == dir }) {
		return nil
	}
	m, err := readModule(dir)
	p.modules = append(p.modules, m)
	return err
}

func readModule(dir string) (localModule, error) {
	name := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil {
		return localModule{}, err
	}
	file, err := modfile.Parse(name, text, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s has no module line", name)
	}
	return localModule{dir, file}, err
}

func (p *Project) addWorkspace(name string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if p.work, err = modfile.ParseWork(name, text, nil); err != nil {
		return err
	}
	p.root = filepath.Dir(name)
	for _, use := range p.work.Use {
		if err := p.addModule(absolute(p.root, use.Path)); err != nil {
			return err
		}
	}
	return nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// goEnv holds the go command's settings in some folder.
type goEnv struct {
	GoMod, GoWork, GoFlags string
	CgoEnabled             string `json:"CGO_ENABLED"`
}

func readGoEnv(dir string, target []string) (goEnv, error) {
	cmd := exec.Command("go", "env", "-json", "GOMOD", "GOWORK", "GOFLAGS", "CGO_ENABLED")
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), []string{"GO111MODULE=on"}, target)
	var env goEnv
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return env, errors.New("a job that imports needs Go, and there is no go command on the PATH; install it from https://go.dev/dl/")
	} else if err != nil {
		return env, Complaint(err)
	}
	return env, json.Unmarshal(output, &env)
}

// flag returns the value that GOFLAGS gives a flag.
func (e goEnv) flag(name string) (value string) {
	for _, word := range strings.Fields(e.GoFlags) {
		if given, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			value = given
		}
	}
	return value
}
