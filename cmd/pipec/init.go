package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/internal/compile"
	"github.com/pipec-dev/pipec/internal/declare"
	"github.com/pipec-dev/pipec/rt/access"
	"github.com/pipec-dev/pipec/rt/sqlio"
)

type initCommand struct {
	From  string `arg:"" help:"A CSV, JSON Lines or Parquet file, a glob, a folder, an s3:// path, or a database's URL."`
	Table string `placeholder:"NAME" help:"The table or view, for a database."`
}

func (c *initCommand) Run() error {
	text, err := c.declaration()
	if err == nil {
		_, err = fmt.Print(text)
	}
	return err
}

// declaration never quotes a URL in an error, since it may hold a password.
func (c *initCommand) declaration() (string, error) {
	isDatabase := sqlio.DriverOf(c.From) != ""
	switch {
	case isDatabase && c.Table == "":
		return "", usageError{errors.New("a database needs --table NAME")}
	case !isDatabase && c.Table != "":
		return "", usageError{errors.New("--table goes with a postgres://, mysql:// or sqlite: URL")}
	case isDatabase || access.IsRemote(c.From):
	case strings.Contains(c.From, "://"):
		return "", usageError{errors.New("a URL is s3://..., postgres://..., mysql://... or sqlite:PATH")}
	default:
		return declare.Files(c.From)
	}
	cache, err := compile.OpenCache()
	if err != nil {
		return "", err
	}
	if isDatabase {
		return declare.Table(cache, c.From, c.Table)
	}
	return declare.Objects(cache, c.From)
}
