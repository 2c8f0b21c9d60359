package passes

import (
	"maps"

	"github.com/pipec-dev/pipec/ir"
)

// The shares of rows that conditions are guessed to keep.
const (
	guessedEqual = 0.1
	guessedOther = 1.0 / 3
)

// leastSample is the fewest rows that say anything about a larger table.
const leastSample = 8

// filter profiles the rows that pass cond. Each term is tried on the sampled
// rows that passed the ones before it, so related terms are not counted twice.
func (e *estimator) filter(p profile, cond ir.Expr) profile {
	p.columns = maps.Clone(p.columns)
	for _, term := range ir.Conjuncts(cond) {
		share := guessedShare(term)
		if kept, tried := e.try(p, term); tried >= leastSample || tried > 0 && float64(tried)+1 > p.rows {
			// That no sampled row passes does not show that no row will.
			share, p.sample = max(float64(len(kept)), 0.5)/float64(tried), kept
		}
		p.rows *= share
		if read := ir.Refs(term); len(read) == 1 {
			p.columns[read[0].ID] = p.columns[read[0].ID].changed(func(v *valueProfile) { v.kept *= share })
		}
	}
	return p
}

// try returns the sampled rows that pass cond, and on how many it gave a value.
func (e *estimator) try(p profile, cond ir.Expr) (kept []int, tried int) {
	for _, row := range p.sample {
		v := e.evaluate(p, cond, row)
		if v == nil {
			continue
		}
		tried++
		if !v.Null && v.Int.Sign() != 0 {
			kept = append(kept, row)
		}
	}
	return kept, tried
}

// guessedShare is the share of rows that a condition keeps, going by its form.
func guessedShare(cond ir.Expr) float64 {
	if cond == nil {
		return 1
	}
	call, ok := cond.(*ir.Call)
	if !ok {
		return guessedOther
	}
	switch call.Op {
	case ir.And:
		return guessedShare(call.Args[0]) * guessedShare(call.Args[1])
	case ir.Or:
		return 1 - (1-guessedShare(call.Args[0]))*(1-guessedShare(call.Args[1]))
	case ir.Not:
		return 1 - guessedShare(call.Args[0])
	case ir.Eq, ir.Is, ir.IsNull:
		return guessedEqual
	case ir.Ne:
		return 1 - guessedEqual
	case ir.In:
		return min(guessedEqual*float64(len(call.Args)-1), 0.5)
	default:
		return guessedOther
	}
}
