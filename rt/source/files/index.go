package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pipec-dev/pipec/rt/index"
)

// checkParts fails if a folder lacks a part that its index lists, since reading
// the rest would lose rows without a word.
func checkParts(folder string) error {
	listing, err := index.Read(folder)
	if err != nil {
		return fmt.Errorf("%w; to read the files without it, name them with a glob such as %s", err, filepath.Join(folder, "*.csv"))
	}
	for _, part := range listing.Parts {
		if _, err := os.Stat(filepath.Join(folder, part.File)); errors.Is(err, fs.ErrNotExist) {
			return index.Stale(folder, part.File+" is missing")
		}
	}
	return nil
}
