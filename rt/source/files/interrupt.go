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
	return await(i.ctx, func() (int, error) { return i.r.Read(p) }, func(int) {})
}

// Open opens a file. It gives up waiting for a FIFO's writer once ctx is done.
func Open(ctx context.Context, fs vfs.FS, f File) (*vfs.File, error) {
	if !f.Stream() {
		return fs.Open(f.Path)
	}
	return await(ctx, func() (*vfs.File, error) { return fs.Open(f.Path) }, func(late *vfs.File) { _ = late.Close() })
}

// await returns the result of call, unless ctx is done first. A success that
// comes too late goes to discard.
func await[T any](ctx context.Context, call func() (T, error), discard func(T)) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	type result struct {
		value T
		err   error
	}
	done := make(chan result)
	go func() {
		value, err := call()
		select {
		case done <- result{value, err}:
		case <-ctx.Done():
			if err == nil {
				discard(value)
			}
		}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
