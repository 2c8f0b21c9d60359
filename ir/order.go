package ir

// Order returns the keys, over the columns of n, by which its rows are sorted
// when taken in position order. It gives none past a node that frees a sink
// from that order.
func Order(n Node) []SortKey {
	switch n := n.(type) {
	case *Scan:
		if file, ok := n.Source.Connector.(*TextFile); ok {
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

// Positioned reports whether the rows of n have positions, which "first",
// ties and the order of a sink follow.
func Positioned(n Node) bool {
	switch n := n.(type) {
	case *Scan:
		return keepsOrder(n.Source)
	case *Group, *Merge, *Reduce:
		return false
	case *Join:
		return n.Kind.Filters() && Positioned(n.Left)
	case *Window:
		return n.Positions
	case *Sort:
		return len(n.Keys) > 0 || Positioned(n.Input)
	default:
		return Positioned(*n.Inputs()[0])
	}
}

// keepsOrder reports whether a source's rows have positions.
func keepsOrder(source *Source) bool {
	db := SQLOf(source)
	return db == nil || db.Table == nil && db.Split == ""
}
