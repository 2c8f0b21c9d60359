// Command duckdb runs one SQL script, so that DuckDB is timed as a whole process like the other engines.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/pipec-dev/pipec/bench/duck"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: duckdb SCRIPT")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(script string) error {
	db, err := duck.Open(duck.InMemory)
	if err != nil {
		return err
	}
	_, err = db.Exec(script)
	return errors.Join(err, db.Close())
}
