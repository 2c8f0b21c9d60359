package toolchain

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// vendoredModule is the part of a module that a vendor folder holds.
type vendoredModule struct {
	dir, version string
	goVersion    string // of its go.mod, which is not vendored
	// bypassed is set once the runtime proves to need more of it than is there.
	bypassed bool
}

// readVendored returns the modules in a vendor folder by path, or nil if the go
// command would not use the folder.
func readVendored(dir string, workspace bool) (map[string]vendoredModule, error) {
	text, err := os.ReadFile(filepath.Join(dir, "modules.txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if strings.HasPrefix(string(text), "## workspace") != workspace {
		return nil, nil
	}
	modules := map[string]vendoredModule{}
	current := ""
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); {
		case len(words) < 3:
		case words[0] == "#" && words[2] == "=>":
			current = "" // only records a replace line
		case words[0] == "#":
			current = words[1]
			modules[current] = vendoredModule{dir: filepath.Join(dir, filepath.FromSlash(current)), version: words[2]}
		case words[0] == "##" && current != "" && words[len(words)-2] == "go":
			m := modules[current]
			m.goVersion = words[len(words)-1]
			modules[current] = m
		}
	}
	return modules, nil
}

// goMod requires nothing, since the project itself requires all that it vendors.
func (m vendoredModule) goMod(path string) string {
	if m.goVersion == "" {
		return fmt.Sprintf("module %q\n", path)
	}
	return fmt.Sprintf("module %q\n\ngo %s\n", path, m.goVersion)
}
