package parquet

import (
	"github.com/parquet-go/bitpack"

	"github.com/pipec-dev/pipec/rt/source"
)

// padding is the capacity beyond a page's end that unpacking bits may read.
const padding = 2 * bitpack.PaddingInt64

// unpack shows the library the padding after packed, which its portable code indexes.
func unpack[T int32 | int64](dst []T, packed []byte, width uint) {
	bitpack.Unpack(dst, packed[:cap(packed)], width)
}

// workspace is what the columns of one reader share.
type workspace struct {
	decompressor
	reserve func(bytes int) error // or nil
	// held counts the bytes of all buffers, and reserved those that the job has been told of.
	held, reserved int

	stored  []byte // the latest page from takeBriefly
	raw     raw
	present flags
	indices [BatchRows]int32
}

// memoryError is a refusal by the job's memory limit.
type memoryError struct{ cause error }

func (e memoryError) Unwrap() error { return e.cause }

func (e memoryError) Error() string {
	return "a page of each column in use is read as one record, and " + e.cause.Error()
}

func (w *workspace) hold(bytes int) error {
	w.held += bytes
	if more := w.held - source.ReaderMemory - w.reserved; more > 0 && w.reserve != nil {
		if err := w.reserve(more); err != nil {
			w.held -= bytes
			return memoryError{err}
		}
		w.reserved += more
	}
	return nil
}

func (w *workspace) release() {
	if w.reserved > 0 {
		_ = w.reserve(-w.reserved) // giving back cannot fail
		w.reserved = 0
	}
}

// resize gives a buffer a length, with padding after it. It keeps what the buffer holds.
func resize[T any](w *workspace, buffer *[]T, length int) error {
	if length+padding > cap(*buffer) {
		room := length + length/8 + padding
		if err := w.hold((room - cap(*buffer)) * sizeOf[T]()); err != nil {
			return err
		}
		*buffer = append(make([]T, 0, room), *buffer...)
	}
	*buffer = (*buffer)[:length]
	return nil
}
