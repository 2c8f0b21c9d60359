package exec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/rt/access"
	"github.com/pipec-dev/pipec/rt/hive"
	"github.com/pipec-dev/pipec/rt/sink"
)

// checkPaths refuses sinks that would overwrite each other, or that the next
// run would read as input.
func (r *run) checkPaths() error {
	var written []string
	for _, d := range r.outputs.Destinations {
		if access.IsRemote(d.Remote) {
			d.Path = d.Remote
		}
		if d.Path == "" {
			continue
		}
		for _, other := range written {
			switch {
			case other == d.Path:
				return errTwoSinks(shown(other))
			case sink.Within(other, d.Path) || sink.Within(d.Path, other):
				return fmt.Errorf("the job writes both %s and %s, one inside the other; give each a place of its own", shown(other), shown(d.Path))
			}
		}
		written = append(written, d.Path)
		for _, scan := range r.plan.scans {
			if scan.takesIn(d.Path) {
				return fmt.Errorf("the source %s matches the job's own sink %s; write somewhere else, or narrow the source", scan.path, shown(d.Path))
			}
		}
	}
	return r.checkStreams()
}

func errTwoSinks(path string) error {
	return fmt.Errorf("two sinks write %s; give each a path of its own", path)
}

// shown spells a resolved path from the working folder, if it lies there.
func shown(path string) string {
	return strings.TrimPrefix(path, sink.Resolve(".")+string(filepath.Separator))
}

func (r *run) checkStreams() error {
	written := map[string]bool{}
	for _, write := range r.plan.writes {
		path := write.spec.Path
		if write.spec.Log || path == os.DevNull || !write.destination().IsStream() {
			continue
		}
		if path == standardStream {
			path = "/dev/stdout"
		}
		if path = sink.Resolve(path); written[path] {
			return errTwoSinks(write.spec.Path)
		}
		written[path] = true
	}
	stdinReaders := 0
	for _, scan := range r.plan.scans {
		if scan.path == standardStream && !scan.again {
			if stdinReaders++; stdinReaders > 1 {
				return errors.New("two sources read standard input; declare one, and use it twice")
			}
		}
	}
	return nil
}

// takesIn reports whether the source is a glob or a folder that would take in
// what is written at a resolved path. One that names just that path does not count.
func (s *Scan) takesIn(path string) bool {
	if s.path == "" || s.path == standardStream {
		return false
	}
	if access.IsRemote(s.path) || access.IsRemote(path) {
		return access.IsRemote(s.path) && strings.TrimSuffix(s.path, "/") != path && access.Reaches(s.path, path)
	}
	if info, err := os.Stat(s.path); err == nil {
		return info.IsDir() && listedIn(sink.Resolve(s.path), path)
	}
	roots, _ := filepath.Glob(s.path)
	folders, _ := filepath.Glob(filepath.Dir(s.path))
	resolved := sink.Resolve(filepath.Dir(s.path))
	if matched, _ := filepath.Match(filepath.Base(s.path), filepath.Base(path)); matched {
		// The sink, and even its folder, may not be there yet.
		if inFolder, _ := filepath.Match(resolved, filepath.Dir(path)); inFolder || slices.ContainsFunc(folders, func(folder string) bool {
			return sink.Resolve(folder) == filepath.Dir(path)
		}) {
			return true
		}
	}
	return sink.Within(resolved, path) || slices.ContainsFunc(roots, func(root string) bool {
		info, err := os.Stat(root)
		return err == nil && info.IsDir() && listedIn(sink.Resolve(root), path)
	})
}

// listedIn reports whether reading a folder reads a path below it.
func listedIn(folder, path string) bool {
	below, found := strings.CutPrefix(path, folder+string(filepath.Separator))
	return found && !slices.ContainsFunc(strings.Split(below, string(filepath.Separator)), hive.Hidden)
}
