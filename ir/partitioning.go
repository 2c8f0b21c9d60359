package ir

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
