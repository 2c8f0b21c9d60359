package main

import "context"

// An engine prepares a job, untimed, and gives the command that runs it in folder.
type engine interface {
	command(ctx context.Context, folder string, j job) ([]string, error)
}

type engineKind struct {
	name string
	// limitsMemory is whether the engine can run the jobs that have a memory limit.
	limitsMemory bool
	setUp        func(context.Context, *harness) (engine, error)
}

const pipecName, duckDBName = "pipec", "DuckDB"

var allEngines = []engineKind{
	{pipecName, true, func(ctx context.Context, h *harness) (engine, error) { return newPipec(ctx, h) }},
	{duckDBName, true, func(ctx context.Context, h *harness) (engine, error) { return newDuckDB(ctx, h) }},
	{"Polars", false, func(ctx context.Context, h *harness) (engine, error) { return newPolars(ctx, h) }},
}

func (k engineKind) canRun(j job) bool { return j.memory == "" || k.limitsMemory }
