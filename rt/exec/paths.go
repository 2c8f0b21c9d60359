package exec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/rt/sink"
)

// checkPaths refuses sinks that would overwrite each other, or that the next
// run would read as input.
func (r *run) checkPaths() error {
	written := map[string]bool{}
	for _, write := range r.plan.writes {
		if write.spec.Log || write.spec.Path == os.DevNull {
			continue
		}
		path := write.spec.Path
		if path != standardStream {
			path = sink.Resolve(path)
		}
		if written[path] {
			return fmt.Errorf("two sinks write %s; give each a path of its own", write.spec.Path)
		}
		written[path] = true
		for _, scan := range r.plan.scans {
			if write.spec.Path != standardStream && scan.matches(write.spec.Path) {
				return fmt.Errorf("the source %s matches the job's own sink %s; write somewhere else, or narrow the source",
					scan.path, write.spec.Path)
			}
		}
	}
	stdinReaders := 0
	for _, scan := range r.plan.scans {
		if scan.path == standardStream {
			if stdinReaders++; stdinReaders > 1 {
				return fmt.Errorf("two sources read standard input; declare one, and use it twice")
			}
		}
	}
	return nil
}

// matches reports whether the source is a glob or a folder that takes in a path.
func (s *Scan) matches(path string) bool {
	pattern := s.path
	if info, err := os.Stat(pattern); err == nil {
		if base := filepath.Base(path); !info.IsDir() || strings.HasPrefix(base, ".") || strings.HasPrefix(base, "_") {
			return false
		}
		return sink.Resolve(pattern) == sink.Resolve(filepath.Dir(path))
	}
	if matched, _ := filepath.Match(filepath.Base(pattern), filepath.Base(path)); !matched {
		return false
	}
	folders, _ := filepath.Glob(filepath.Dir(pattern))
	for _, folder := range folders {
		if sink.Resolve(folder) == sink.Resolve(filepath.Dir(path)) {
			return true
		}
	}
	matched, _ := filepath.Match(filepath.Clean(pattern), filepath.Clean(path))
	return matched
}
