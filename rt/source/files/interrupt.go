package files

import (
	"context"
	"io"

	"github.com/pipec-dev/pipec/rt/vfs"
)

// Interruptible returns a reader that gives up once ctx is done, even while r
// blocks. The abandoned Read may still fill its buffer, so the caller must not
// use that buffer again.
func Interruptible(ctx context.Context, r io.Reader) io.Reader { return interruptible{ctx, r} }

type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	return vfs.Await(i.ctx, func() (int, error) { return i.r.Read(p) }, func(int) {})
}
