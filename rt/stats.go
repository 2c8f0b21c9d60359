package rt

import "time"

// Stats says what a run did.
type Stats struct {
	Duration    time.Duration
	Workers     int
	RowsRead    int64
	RowsWritten int64
	RowsTrapped int64
	// PeakMemory is the most bytes that held rows and tables at one time.
	PeakMemory   int64
	SpilledBytes int64
	// Stages are in the order in which they ran.
	Stages []StageStats
}

// StageStats describes one pass of the workers over a source or over rows
// that an earlier stage kept.
type StageStats struct {
	Name         string
	Duration     time.Duration
	Tasks        int
	SpilledBytes int64
}

// Progress says how far a run has come.
type Progress struct {
	Stage    string
	RowsRead int64
}
