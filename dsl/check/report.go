package check

import (
	"github.com/pipec-dev/pipec/dsl"
)

// abandoned is the panic that leaves a construct with a mistake in it. It
// spares every step of checking an error result, and stops at attempt.
type abandoned struct{}

// maxProblems is where checking stops: each suggestion costs a search of all names.
const maxProblems = 100

// attempt runs check and reports whether it ran to its end.
func (c *checker) attempt(check func()) (ok bool) {
	if len(c.problems) >= maxProblems {
		return false
	}
	defer func() {
		if r := recover(); r != nil && r != (abandoned{}) {
			panic(r)
		}
	}()
	check()
	return true
}

// abandon gives up on a construct whose mistake has been reported.
func abandon() { panic(abandoned{}) }

func (c *checker) report(at dsl.Node, message string, notes ...string) {
	if n := len(c.problems); n > 0 && c.problems[n-1].Range == at.Range() && c.problems[n-1].Message == message {
		return
	}
	c.problems = append(c.problems, c.file.Diagnose(at.Range(), message, notes...))
}

func (c *checker) fail(at dsl.Node, message string, notes ...string) {
	c.report(at, message, notes...)
	abandon()
}

// abandonIfBroken keeps the uses of a faulty declaration from being reported too.
func (c *checker) abandonIfBroken(name string) {
	if c.broken[name] {
		abandon()
	}
}
