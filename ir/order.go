package ir

// Order returns the keys, over the columns of n, by which its rows are sorted
// when taken in position order. It gives none past a node that frees a sink
// from that order.
func Order(n Node) []SortKey {
	switch n := n.(type) {
	case *Scan:
		if file, ok := n.Source.Connector.(*CSV); ok {
			return file.Order
		}
	case *Sort:
		if len(n.Keys) > 0 {
			return n.Keys
		}
		return Order(n.Input)
	case *Project:
		return n.liftOrder(Order(n.Input))
	case *Filter, *Assert, *Explode, *Distinct, *Checkpoint:
		return Order(*n.Inputs()[0])
	case *StoreAccess:
		if !n.Unordered {
			return Order(n.Input)
		}
	case *Join:
		if n.Kind.Filters() {
			return Order(n.Left)
		}
	}
	return nil
}

// Arrival returns the keys by which the rows of n are sorted as they come out
// of an output stage, or else their Order.
func Arrival(n Node) []SortKey {
	switch n := n.(type) {
	case *Exchange:
		if n.Method != Grouped && n.Method != Rebalance {
			return n.Keys
		}
	case *Project:
		return n.liftOrder(Arrival(n.Input))
	case *Filter, *Assert, *Explode:
		return Arrival(*n.Inputs()[0])
	}
	return Order(n)
}

// BeginsWith reports whether rows that are in the order are sorted by keys.
func BeginsWith(order, keys []SortKey) bool {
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

// KeyValues lists the expressions of the keys.
func KeyValues(keys []SortKey) []Expr {
	values := make([]Expr, len(keys))
	for i, key := range keys {
		values[i] = key.Value
	}
	return values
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
		if n.Clustered {
			break
		}
		p.Method = ByHash
		for _, key := range n.Keys {
			p.Keys = append(p.Keys, &Ref{key.Column})
		}
	case *Distinct:
		p = Partitioning{ByHash, n.Keys}
	case *Sort:
		if n.Limit == NoLimit {
			p = Partitioning{ByRange, KeyValues(n.Keys)}
		}
	case *Exchange:
		p = Partitioning{ByRange, KeyValues(n.Keys)}
		if n.Method == Grouped || n.Method == Rebalance {
			p.Method = ByHash
		}
	case *Filter, *Assert, *Explode:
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

// liftOrder lifts the keys as far as it can.
func (n *Project) liftOrder(order []SortKey) []SortKey {
	var keys []SortKey
	for _, key := range order {
		if key.Value = n.lift(key.Value); key.Value == nil {
			break
		}
		keys = append(keys, key)
	}
	return keys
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
