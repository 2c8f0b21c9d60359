// Command bench times pipec's jobs against DuckDB and Polars. README.md describes the reports and the method.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	log.SetFlags(0)
	if err := run(parseOptions(os.Args[1:])); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(opts options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	h, err := newHarness(ctx, opts)
	if err != nil {
		return err
	}
	return errors.Join(opts.report(ctx, h), h.close())
}
