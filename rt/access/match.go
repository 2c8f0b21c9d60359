package access

import (
	"path"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/rt/hive"
)

// Reaches reports whether a remote object is the one that a pattern names or
// matches, or lies in such a folder. As in a local folder, names that start with
// a dot or an underscore are passed over.
func Reaches(pattern, object string) bool {
	wanted, names := strings.Split(strings.TrimSuffix(pattern, "/"), "/"), strings.Split(object, "/")
	if len(names) < len(wanted) || len(names) == len(wanted) && strings.HasSuffix(pattern, "/") {
		return false
	}
	for i, want := range wanted {
		matched, _ := path.Match(want, names[i]) // a bad pattern matches nothing
		if want != names[i] && (!matched || hive.Hidden(names[i]) && !hive.Hidden(want)) {
			return false
		}
	}
	return !slices.ContainsFunc(names[len(wanted):], hive.Hidden)
}
