package ir

// Order returns the keys, over the columns of n, by which its rows are sorted
// when taken in position order.
func Order(n Node) []SortKey {
	switch n := n.(type) {
	case *Sort:
		if len(n.Keys) > 0 {
			return n.Keys
		}
		return Order(n.Input)
	case *Project:
		var keys []SortKey
		for _, key := range Order(n.Input) {
			if key.Value = n.lift(key.Value); key.Value == nil {
				break
			}
			keys = append(keys, key)
		}
		return keys
	case *Filter, *Assert, *Distinct:
		return Order(*n.Inputs()[0])
	case *Join:
		if n.Kind.Filters() {
			return Order(n.Left)
		}
	}
	return nil
}

// HasOrder reports whether the rows of n are already sorted by keys.
func HasOrder(n Node, keys []SortKey) bool {
	order := Order(n)
	if len(keys) > len(order) {
		return false
	}
	for i, key := range keys {
		sameNulls := key.NullsFirst == order[i].NullsFirst || !key.Value.Type().Nullable
		if !sameNulls || key.Descending != order[i].Descending || !Equal(key.Value, order[i].Value) {
			return false
		}
	}
	return true
}

// PartitionMethod is how a row's keys choose its partition.
type PartitionMethod string

// The methods.
const (
	ByHash  PartitionMethod = "hash"
	ByRange PartitionMethod = "range"
)

// Partitioning says how the rows of a node are divided. The zero value
// promises nothing.
type Partitioning struct {
	Method PartitionMethod
	Keys   []Expr // over the node's columns
}

// Partitioned returns the way in which the rows of n are divided as they leave it.
func Partitioned(n Node) Partitioning {
	var p Partitioning
	switch n := n.(type) {
	case *Group:
		p.Method = ByHash
		for _, key := range n.Keys {
			p.Keys = append(p.Keys, &Ref{key.Column})
		}
	case *Distinct:
		p = Partitioning{ByHash, n.Keys}
	case *Sort:
		if n.Limit != NoLimit {
			break
		}
		p.Method = ByRange
		for _, key := range n.Keys {
			p.Keys = append(p.Keys, key.Value)
		}
	case *Filter, *Assert:
		p = Partitioned(*n.Inputs()[0])
	case *Project:
		below := Partitioned(n.Input)
		p.Method = below.Method
		for _, key := range below.Keys {
			// Rows that agree on only some of the keys may be anywhere.
			if key = n.lift(key); key == nil {
				return Partitioning{}
			}
			p.Keys = append(p.Keys, key)
		}
	}
	if len(p.Keys) == 0 {
		return Partitioning{}
	}
	return p
}

// lift restates an expression over the input in terms of the projection's own
// columns. It gives nil if they do not hold enough.
func (n *Project) lift(e Expr) Expr {
	complete := true
	lifted := Rewrite(e, func(part Expr) Expr {
		for _, a := range n.Assignments {
			if Equal(a.Value, part) {
				return &Ref{a.Column}
			}
		}
		if _, ok := part.(*Ref); ok {
			complete = false
		}
		return nil
	})
	if !complete {
		return nil
	}
	return lifted
}
