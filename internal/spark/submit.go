package spark

import "os"

// Submission is one run of a job through spark-submit.
type Submission struct {
	Master string
	// Name is the application's, unless Conf gives another.
	Name string
	// Conf holds Spark's settings, as KEY=VALUE.
	Conf []string
	// Executable is a job that was built for a cluster.
	Executable string
	// Flags are the job's. They reach the driver directly, since Spark logs its arguments.
	Flags []string
	// Dir and Env are as in exec.Cmd, but Env adds to this process's.
	Dir            string
	Env            []string
	Stdout, Stderr *os.File
}
