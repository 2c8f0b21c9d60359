package ir

// The built-in functions that the compiler treats by themselves.
const (
	// Least and Greatest take values of the result's type, and skip nulls.
	Least    Op = "least"
	Greatest Op = "greatest"
	// Now takes nothing, and gives the timestamp at which the run began.
	Now Op = "now"
)
