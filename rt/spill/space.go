package spill

import "github.com/pipec-dev/pipec/rt/mem"

// Space is everywhere that a run can keep rows.
type Space struct {
	Pool *mem.Pool
	// Share is what operators may hold beyond their private allowances.
	Share *mem.Share
	Store *Store
}
