package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// unpackRuntime returns the folder that holds the runtime's module. It writes
// whichever files are missing or wrong there, which also mends what a kill, a
// power cut or a disk cleaner left.
func (c *Cache) unpackRuntime(work string) (string, error) {
	files, hash, err := readAll(c.runtime)
	if err != nil {
		return "", err
	}
	entry := filepath.Join(c.dir, "runtime-"+hash)
	if err := use(entry); err != nil {
		return "", err
	}
	defer lock(entry)()
	for name, content := range files {
		if err := ensureFile(filepath.Join(entry, filepath.FromSlash(name)), content, work); err != nil {
			return "", err
		}
	}
	return entry, nil
}

// readAll returns the content of each file but the tests by name, and a hash of them all.
func readAll(module fs.FS) (files map[string]string, hash string, err error) {
	files = map[string]string{}
	var parts []string
	err = fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		content, err := fs.ReadFile(module, name)
		files[name] = string(content)
		parts = append(parts, name, files[name])
		return err
	})
	return files, digest(parts...), err
}

// ensureFile gives a file in the cache its content, by way of the folder work.
func ensureFile(path, content, work string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return nil
	}
	staged := filepath.Join(work, "staged")
	if err := os.WriteFile(staged, []byte(content), 0o600); err != nil {
		return unusable(err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return unusable(err)
	}
	if err := os.Rename(staged, path); err != nil {
		return unusable(err)
	}
	return nil
}
