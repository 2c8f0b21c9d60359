package main

import (
	"maps"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"
	"github.com/posener/complete"

	"github.com/pipec-dev/pipec/passes"
)

// answerShell prints the completions of a command line, if a shell started pipec for that.
func answerShell(parser *kong.Kong) (answered bool, err error) {
	if os.Getenv("COMP_LINE") == "" {
		return false, nil
	}
	root, err := kongcompletion.Command(parser)
	if err != nil {
		return false, err
	}
	jobs, files := complete.PredictFiles("*.pipe"), complete.PredictFiles("*")
	for name, args := range map[string]complete.Predictor{
		"run": jobs, "build": jobs, "gen": jobs, "check": jobs, "explain": jobs, "fmt": jobs,
		"init": files, "find": complete.PredictDirs("*"),
	} {
		command := root.Sub[name]
		if _, plans := command.GlobalFlags["--disable-pass"]; plans {
			command.GlobalFlags["--disable-pass"] = complete.PredictSet(passes.Optional()...)
		}
		command.Args = args
		root.Sub[name] = command
	}
	root.Sub["explain"].GlobalFlags["--format"] = complete.PredictSet(slices.Sorted(maps.Keys(explainFormats))...)
	return complete.New(parser.Model.Name, root).Complete(), nil
}
