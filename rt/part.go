package rt

// Part tells a reduce function which part of an output it is working on.
type Part struct {
	// Index counts the output's parts from 0.
	Index int
	// Machine and Core are where the output's method places the part.
	Machine, Core int
}
