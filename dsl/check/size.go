package check

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
)

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
}

// size gives a number of bytes, written as an int or as a string such as "128MiB".
func (c *checker) size(e dsl.Expr, what string) int64 {
	if _, ok := e.(*dsl.String); !ok {
		return c.integer(e, what, 1, unbounded)
	}
	text := strings.ToLower(c.constantText(e, what))
	number := strings.TrimRight(text, "kmgib")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= sizeUnits[text[len(number):]]
	if valid := err == nil && n >= 1 && n < math.MaxInt64; !valid {
		c.fail(e, c.text(e)+" is not a size", `write a number of bytes, or a size such as "128MiB"`)
	}
	return int64(n)
}
