// Package zst links Zstandard into a job.
package zst

import (
	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/rt/access"
)

const (
	// maxWindow is what the zstd command accepts unless it is told otherwise.
	maxWindow = 128 << 20
	// frameWindow covers a sink's usual buffer.
	frameWindow = 512 << 10
)

// Decoder reads any number of frames.
func Decoder() access.Decoder {
	return access.Decoder{Format: access.Zstd, New: func() (access.Unpacker, error) {
		// With a concurrency of 1 it starts no goroutines, and so needs no closing.
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}}
}

// Encoder writes a frame for each buffer.
func Encoder() access.Encoder { return access.Encoder{Format: access.Zstd, New: newPacker} }

func newPacker() (access.Packer, error) {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(frameWindow), zstd.WithZeroFrames(true))
	return func(dst, src []byte) ([]byte, error) { return w.EncodeAll(src, dst), nil }, err
}
