package rt

import "io"

// SpillStorage holds the rows that do not fit in a job's memory. It is used
// from many goroutines.
type SpillStorage interface {
	// Create returns a new, empty file.
	Create() (SpillFile, error)
}

// SpillFile is written from start to end by one goroutine at a time. What has
// been written may be read by many. Close discards it.
type SpillFile interface {
	io.Writer
	io.ReaderAt
	io.Closer
}
