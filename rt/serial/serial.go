// Package serial times the parts of a run that more workers cannot share, for the
// benchmark. Without the build tag pipec_serial it does nothing, and its locks are
// sync.Mutex.
package serial

// Section is a kind of work that only one worker at a time can do.
type Section int

// The sections.
const (
	Source Section = iota // handing out and checking pieces
	Sink                  // a sink's turn
	Memory                // the pool of blocks
	Disk                  // waiting for the disk to take bytes
	sections
)
