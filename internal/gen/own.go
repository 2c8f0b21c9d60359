package gen

import (
	"os"
	"path/filepath"

	"github.com/pipec-dev/pipec/internal/gocode"
)

// Exists reports whether the job at a path has been generated into its own folder.
func Exists(job string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(job), stem(job)+fileSuffix))
	return err == nil
}

// LoadOwn loads the package in a folder, and a job's imports, as the job sees
// them when it is generated there.
func LoadOwn(dir, job string, imports []string) (*gocode.Own, error) {
	return gocode.LoadOwn(dir, append(brokenFiles(dir), filepath.Join(dir, stem(job)+fileSuffix)), imports)
}
