package main

import (
	"io"
	"os"

	"github.com/pipec-dev/pipec/internal/lsp"
)

type lspCommand struct {
	// Some editors pass this to every server.
	Stdio bool `hidden:""`
}

func (lspCommand) Run() error {
	return lsp.Serve(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}, version())
}
