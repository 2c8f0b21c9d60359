package csv

import (
	"context"
	"sync"
	"sync/atomic"
)

// ledger remembers what a scan has reserved, so that Close can give it back.
type ledger struct {
	account func(bytes int) error
	held    atomic.Int64

	mu       sync.Mutex
	loans    int           // batches that hold a long record
	returned chan struct{} // closed when one of them is done, if anyone waits
}

// await is reserve, but waits for the long records of earlier batches rather
// than fail, so that the number of workers does not decide what fits.
func (l *ledger) await(ctx context.Context, bytes int) error {
	for {
		returned := make(chan struct{})
		l.mu.Lock()
		err := l.reserve(bytes)
		hopeless := l.loans == 0
		l.returned = returned // only the reader whose turn it is gets here
		l.mu.Unlock()
		if err == nil || hopeless {
			return err
		}
		select {
		case <-returned:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// lend notes that a batch now holds a long record, until giveBack.
func (l *ledger) lend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loans++
}

func (l *ledger) giveBack(bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release(bytes)
	if l.loans--; l.returned != nil {
		close(l.returned)
		l.returned = nil
	}
}

func (l *ledger) reserve(bytes int) error {
	err := l.account(bytes)
	if err == nil {
		l.held.Add(int64(bytes))
	}
	return err
}

func (l *ledger) release(bytes int) {
	if bytes > 0 {
		_ = l.reserve(-bytes) // giving back cannot fail
	}
}
