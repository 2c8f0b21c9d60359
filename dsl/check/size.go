package check

import (
	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/rt/units"
)

// size gives a number of bytes, written as an int or as a string such as "128MiB".
func (c *checker) size(e dsl.Expr, what string) int64 {
	if _, ok := e.(*dsl.String); !ok {
		return c.integer(e, what, 1, unbounded)
	}
	n, err := units.ParseBytes(c.constantText(e, what))
	if err != nil {
		c.fail(e, c.text(e)+" is not a size", `write a number of bytes, or a size such as "128MiB"`)
	}
	return n
}
