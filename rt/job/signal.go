package job

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string { return "stopped by a signal: " + e.signal.String() }

// untilSignal returns a context that ends on an interrupt. A job that is then
// stuck, in a write to a full pipe for example, exits all the same.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signal.Ignore(syscall.SIGPIPE) // the write fails instead, and other sinks are cleaned up
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		received := (<-signals).(syscall.Signal)
		cancel(signalError{received})
		time.Sleep(stopTime)
		os.Exit(signalled + int(received))
	}()
	return ctx
}
