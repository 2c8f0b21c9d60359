package gocode

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Own is the package into which a job is generated, and those that the job imports.
type Own struct {
	Code
	// Package has no name if the folder has no Go files yet.
	Package *types.Package
	// ImportError says why Imports lacks a path.
	ImportError error

	loaded *packages.Package
}

// LoadOwn loads the package in a folder as if some files were not there. It
// puts up with type errors, since any package may use names that are yet to be
// generated.
func LoadOwn(dir string, hidden, imports []string) (*Own, error) {
	overlay, err := hide(hidden)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(overlay) }()

	// Config.Overlay cannot remove a file, and has every dependency read from source.
	config := &packages.Config{Mode: mode, Dir: dir, BuildFlags: []string{"-overlay=" + overlay}}
	loaded, err := packages.Load(config, slices.Concat(imports, []string{"."})...)
	i := slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.ID == "." || sameFolder(p.Dir, dir) })
	if i < 0 {
		return nil, fmt.Errorf("cannot load the Go package in %s: %s", dir, whyNotLoaded(config, err))
	}
	o := &Own{Code: Code{roots: loaded}, loaded: loaded[i], Package: loaded[i].Types}
	if err := syntaxErrors(o.loaded); err != nil {
		return nil, err
	}
	o.add(o.loaded)

	for _, p := range loaded {
		if p == o.loaded {
			continue
		}
		fault := syntaxErrors(p)
		if p.Name == "" {
			fault = notFound(p)
		}
		o.ImportError = errors.Join(o.ImportError, o.admit(p, fault))
	}
	return o, nil
}

// whyNotLoaded asks the go command again, since packages.Load drops what it says.
func whyNotLoaded(config *packages.Config, err error) string {
	cmd := exec.Command("go", slices.Concat([]string{"list"}, config.BuildFlags)...)
	cmd.Dir = config.Dir
	if output, _ := cmd.CombinedOutput(); len(output) > 0 {
		return strings.TrimSpace(string(output))
	}
	return fmt.Sprint(err)
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// hide returns a temporary file for the go command's -overlay flag.
func hide(files []string) (string, error) {
	replace := map[string]string{}
	for _, file := range files {
		replace[file] = ""
	}
	overlay, err := os.CreateTemp("", "pipec-overlay-")
	if err != nil {
		return "", err
	}
	err = json.NewEncoder(overlay).Encode(struct{ Replace map[string]string }{replace})
	if err = errors.Join(err, overlay.Close()); err != nil {
		return "", errors.Join(err, os.Remove(overlay.Name()))
	}
	return overlay.Name(), nil
}

// syntaxErrors cannot be put up with: the parser may have dropped a struct's field.
func syntaxErrors(p *packages.Package) error { return errorsOfKind(p, packages.ParseError) }

// TypeErrors returns those that the load put up with in the package itself.
func (o *Own) TypeErrors() error { return errorsOfKind(o.loaded, packages.TypeError) }

func errorsOfKind(p *packages.Package, kind packages.ErrorKind) error {
	faults := slices.DeleteFunc(slices.Clone(p.Errors), func(e packages.Error) bool { return e.Kind != kind })
	if len(faults) == 0 {
		return nil
	}
	return doesNotCompile(p, faults)
}

// Declares returns the file and line at which the package declares a name.
func (o *Own) Declares(name string) (place string, ok bool) {
	object := o.Package.Scope().Lookup(name)
	if object == nil {
		return "", false
	}
	at := o.loaded.Fset.Position(object.Pos())
	return token.Position{Filename: filepath.Base(at.Filename), Line: at.Line}.String(), true
}
