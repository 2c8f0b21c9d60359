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
	Name     string
	Duration time.Duration
	Tasks    int
	Workers  int
	// Skew is the time of the last worker to finish, over the mean. It is 1 for
	// evenly shared work, and Workers if one did it all.
	Skew float64
	// PeakMemory is the most bytes of rows and tables that the run held during the stage.
	PeakMemory   int64
	SpilledBytes int64
}

// Progress says how far a run has come.
type Progress struct {
	Stage string
	// RowsRead and BytesRead count from the start of the run. Bytes are those of files, as stored.
	RowsRead, BytesRead int64
	// Done of Total is how much of the stage is over, in a unit of its own. Total
	// is 0 where the end is not known, as for a stream or a database.
	Done, Total int64
}
