//go:build linux

// Loopback runs a Spark master and two workers on 127.0.0.1, in the working
// folder, until a signal. Once they are up it prints, as JSON, the master's URL
// and the variables that spark-submit needs.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/pipec-dev/pipec/internal/spark/loopback"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	cluster, err := loopback.Start(ctx, dir, 2)
	if err != nil {
		return err
	}
	if err = json.NewEncoder(os.Stdout).Encode(cluster); err == nil {
		<-ctx.Done()
	}
	return errors.Join(err, cluster.Stop())
}
