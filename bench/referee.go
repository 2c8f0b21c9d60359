package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/measure"
)

// An inspector judges the file that an entrant wrote.
type inspector func(ctx context.Context, entrant, output string) error

// A referee checks that every output agrees with the first that it sees.
type referee struct {
	shape     compare.Shape
	first     string
	reference *compare.Reference
}

// checks reports whether the results of so many entrants are compared with anything.
func (h *harness) checks(j job, entrants int) bool {
	return h.check && (entrants > 1 || j.answer != "")
}

// checkedRace is a race that fails, leaving the offending output in place, unless all results agree.
func (h *harness) checkedRace(ctx context.Context, j job, entrants []entrant) ([]measure.Cost, error) {
	if !h.checks(j, len(entrants)) {
		return h.race(ctx, h.home, j, entrants, nil)
	}
	r := referee{shape: j.result}
	if j.answer != "" {
		if err := r.inspect(ctx, "the reference answer", j.answer); err != nil {
			return nil, err
		}
	}
	costs, err := h.race(ctx, h.home, j, entrants, r.inspect)
	if r.reference != nil {
		err = errors.Join(err, r.reference.Close())
	}
	return costs, err
}

func (r *referee) inspect(ctx context.Context, entrant, output string) (err error) {
	if r.reference == nil {
		r.first = entrant
		if r.reference, err = compare.Load(ctx, output, r.shape); err != nil {
			return fmt.Errorf("%s: %w", output, err)
		}
		return nil
	}
	if err := r.reference.Check(ctx, output); err != nil {
		return fmt.Errorf("%s disagrees with %s: %w", output, r.first, err)
	}
	return nil
}
