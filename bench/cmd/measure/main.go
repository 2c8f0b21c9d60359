// Command measure runs a command and prints its time and peak memory as JSON.
//
// It is a program of its own because Linux starts a child's peak resident size at its parent's. The harness holds
// gigabytes while it compares results; this holds less than any engine does.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/pipec-dev/pipec/bench/measure"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: measure COMMAND [ARGUMENT...]")
	}
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(command []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cost, err := measure.Run(ctx, command)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(cost)
}
