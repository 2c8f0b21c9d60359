package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// smallFiles is how many files a table has if its File is a glob.
const smallFiles = 5000

// Events as one gzip stream, and a tenth of it as many small files.
var (
	GzippedEvents   = Events.variant("events.csv.gz", Events.query)
	ScatteredEvents = Events.variant("events_small/*.csv", Events.query+" LIMIT scaled(1000000)")
)

// scatter replaces a file with a folder of small ones, each with the header.
func scatter(path string) error {
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.Remove(path)
	}
	if err == nil {
		err = os.Mkdir(path, 0o755)
	}
	lines := slices.Collect(bytes.Lines(text))
	for i := 0; i < smallFiles && err == nil; i++ {
		rows := lines[1:][i*(len(lines)-1)/smallFiles : (i+1)*(len(lines)-1)/smallFiles]
		err = os.WriteFile(filepath.Join(path, fmt.Sprintf("%04d.csv", i)), slices.Concat(lines[0], bytes.Join(rows, nil)), 0o644)
	}
	return err
}

// Glob matches the table's files, relative to where jobs run.
func (t Table) Glob() string {
	if t.IsPartitioned() {
		return t.Path() + "/*/*.csv"
	}
	return t.Path()
}

// Files lists the table's files under root.
func (t Table) Files(root string) []string {
	found, _ := filepath.Glob(filepath.Join(root, t.Glob())) // the patterns are constants
	return found
}
