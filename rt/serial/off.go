//go:build !pipec_serial

package serial

import "sync"

// The locks whose holders are in a Section.
type (
	SourceLock = sync.Mutex
	SinkLock   = sync.Mutex
	MemoryLock = sync.Mutex
)

// Visit is a stay in a Section.
type Visit struct{}

// Enter starts a stay.
func (Section) Enter() Visit { return Visit{} }

// Leave ends it.
func (Visit) Leave() {}

// StartStage is called before a stage's workers start.
func StartStage() {}

// EndStage is called once they have ended.
func EndStage(int) {}

// Report is called once the run has published its outputs.
func Report() error { return nil }
