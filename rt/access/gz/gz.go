// Package gz links gzip into a job.
package gz

import (
	"bytes"

	"github.com/klauspost/compress/gzip"

	"github.com/pipec-dev/pipec/rt/access"
)

// Decoder reads any number of members.
func Decoder() access.Decoder {
	return access.Decoder{Format: access.Gzip, New: func() (access.Unpacker, error) { return new(reader), nil }}
}

// Encoder writes a member for each buffer.
func Encoder() access.Encoder { return access.Encoder{Format: access.Gzip, New: newPacker} }

func newPacker() (access.Packer, error) {
	w := gzip.NewWriter(nil)
	return func(dst, src []byte) ([]byte, error) {
		out := bytes.NewBuffer(dst)
		w.Reset(out)
		_, err := w.Write(src)
		if err == nil {
			err = w.Close()
		}
		return out.Bytes(), err
	}, nil
}
