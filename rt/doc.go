// Package rt is what a Go program needs to run a pipec job: options,
// statistics, errors, and the Date and Decimal types.
//
// "pipec gen revenue.pipe" writes a function into your package:
//
//	stats, err := Revenue(ctx, RevenueArgs{...}, rt.WithMemory(256<<20))
//
// Its arguments hold the job's params, an iterator for each go() source and a
// function for each go sink. Each [Option] changes how it runs, and [Stats] says
// what it did. Its error may be an [ArgumentError], a [DataError], a [RowError],
// a [CallError] or a [PanicError].
//
// A run keeps no global state and leaves the process's signals and collector
// alone, so any number may go on at once. When the function returns, the run's
// goroutines have ended and its files and memory are released.
//
// The packages below this one serve generated code only, and change without notice.
package rt
