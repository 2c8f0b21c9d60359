// This program runs the generated job that its argument names. The sweep writes the table of jobs beside it.
package main

import (
	"context"
	"log"
	"os"

	"github.com/pipec-dev/pipec/rt"
)

func entry[Args any](job func(context.Context, Args, ...rt.Option) (rt.Stats, error)) func() error {
	return func() error {
		var args Args
		_, err := job(context.Background(), args)
		return err
	}
}

func main() {
	if err := jobs[os.Args[1]](); err != nil {
		log.Fatal(err)
	}
}
