// Pipec compiles .pipe files to Go programs and runs them.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"

	"github.com/pipec-dev/pipec/dsl"
)

type commands struct {
	Run        runCommand                `cmd:"" help:"Build a job, or take it from the cache, and run it."`
	Build      buildCommand              `cmd:"" help:"Build a job into a standalone executable, for GOOS and GOARCH."`
	Gen        genCommand                `cmd:"" help:"Write jobs as Go functions in the package in this folder, for go generate."`
	Check      checkCommand              `cmd:"" help:"Report the mistakes in jobs, without reading their data."`
	Explain    explainCommand            `cmd:"" help:"Print a job's optimised plan and the reasons for it."`
	Fmt        fmtCommand                `cmd:"" help:"Put jobs in the standard layout."`
	Init       initCommand               `cmd:"" help:"Print a source declaration for files or a database table."`
	Find       findCommand               `cmd:"" help:"Print the rows with a key from a sorted output folder."`
	Lsp        lspCommand                `cmd:"" help:"Serve an editor over standard input and output, with the Language Server Protocol."`
	Completion kongcompletion.Completion `cmd:"" help:"Set up tab completion for bash, zsh or fish."`
	Version    versionCommand            `cmd:"" help:"Print the version of pipec, and of the Go that built it."`
}

const (
	statusFailed = 1
	statusUsage  = 2
)

// usageError is a mistake on the command line.
type usageError struct{ error }

// exitStatus ends pipec after a failure that has been reported.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	// Most commands then end before the first collection.
	debug.SetGCPercent(400)
	if err := execute(); err != nil {
		os.Exit(report(err))
	}
}

func execute() error {
	parser := kong.Must(&commands{},
		kong.Name("pipec"),
		kong.Description("Compile .pipe files to Go programs and run them."),
	)
	if answered, err := answerShell(parser); answered || err != nil {
		return err
	}
	command, err := parser.Parse(respelt(os.Args[1:]))
	if err == nil {
		return command.Run()
	}
	help := "pipec --help"
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok && len(os.Args) == 1 {
		parser.Stdout = os.Stderr
		return errors.Join(exitStatus(statusUsage), wrong.Context.PrintUsage(false))
	} else if ok && wrong.Context.Selected() != nil {
		help = wrong.Context.Selected().FullPath() + " --help"
	}
	return usageError{fmt.Errorf("%w; see %q", err, help)}
}

// respelt accepts "help COMMAND" and "--version", as other tools do.
func respelt(args []string) []string {
	switch {
	case len(args) > 0 && args[0] == "help":
		return slices.Concat(args[1:min(len(args), 2)], []string{"--help"})
	case slices.Equal(args, []string{"--version"}):
		return []string{"version"}
	}
	return args
}

// report prints an error and returns the exit status that it calls for.
func report(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if errors.As(err, new(dsl.Diagnostics)) {
		// Editors look for file:line:column at the start of a line.
		fmt.Fprintln(os.Stderr, strings.TrimRight(err.Error(), "\n"))
		return statusFailed
	}
	fmt.Fprintln(os.Stderr, "pipec:", err)
	if errors.As(err, new(usageError)) {
		return statusUsage
	}
	return statusFailed
}

// afterDashes drops the -- that kong keeps at the start of a passthrough list.
func afterDashes(args []string) []string {
	if len(args) > 1 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// forEachJob reports each failure, and goes on to the next file.
func forEachJob(files []string, do func(file string) error) error {
	var failure error
	for _, file := range files {
		if err := do(file); err != nil {
			failure = exitStatus(report(err))
		}
	}
	return failure
}
