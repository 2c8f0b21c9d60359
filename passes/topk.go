package passes

import "github.com/pipec-dev/pipec/ir"

// fuseLimits gives a limit to the sort or limit under it. Only projections may
// lie between: a filter would change the count, and an assertion must see every
// row. It is illegal if any of them has another reader or a trap.
func fuseLimits(plan *ir.Plan, _ Data) {
	transform(plan, func(n ir.Node, r readers) ir.Node {
		limit, ok := n.(*ir.Sort)
		if !ok || len(limit.Keys) > 0 || limit.Parallelism != 0 {
			return n
		}
		sort := sortUnder(limit.Input, r)
		if sort == nil || sort.Label != "" && limit.Label != "" {
			return n
		}
		sort.Label += limit.Label
		if sort.Limit == ir.NoLimit || limit.Limit < sort.Limit {
			sort.Limit = limit.Limit
			note(sort, "keeps only the first %d rows, for the limit at line %d", limit.Limit, lineOf(limit))
		}
		return limit.Input
	})
}

func sortUnder(n ir.Node, r readers) *ir.Sort {
	if r.shared(n) || trapped(n) {
		return nil
	}
	if p, ok := n.(*ir.Project); ok {
		return sortUnder(p.Input, r)
	}
	sort, _ := n.(*ir.Sort)
	return sort
}
