package ir

// Method is how an Exchange divides and orders rows.
type Method string

// The methods. All but Rebalance are those of the output stage.
const (
	Grouped    Method = "grouped"
	Sorted     Method = "sorted"
	RSorted    Method = "rsorted"
	FSorted    Method = "fsorted"
	HashSorted Method = "hashsorted"
	// Rebalance spreads rows evenly over workers, or by key if it has keys.
	Rebalance Method = "rebalance"
)

// Layout is the parts into which an output is divided.
type Layout struct {
	Method Method
	// Parts is Machines times Cores. All are 0 for Rebalance.
	Parts, Machines, Cores int
}

// Exchange is an output or a rebalance stage. Its rows keep their positions,
// but arrive part by part in the order of its keys, equal keys in position
// order, and that is the order in which a sink writes them. Where position
// order matters afterwards, a pass sets Position and sorts by it.
//
// Only a Rebalance gives all rows of a key to one task. Without keys, its rows
// arrive in position order.
type Exchange struct {
	NodeInfo
	Input Node
	Layout
	Keys []SortKey
	// Position is as for Distinct.
	Position *Column
}

// Reduce calls a Go function once for each key of its inputs. It stands for an
// output stage and the reduce after it, or for an N-way join and its custom
// joiner, whose Method is Grouped. Its rows have no position, and arrive part
// by part in the order of their keys.
type Reduce struct {
	NodeInfo
	From []ReduceInput
	Layout
	// Joins is set for a custom joiner, where a null key matches nothing unless NullsMatch.
	Joins, NullsMatch bool

	Func      GoName
	TakesPart bool // its first parameter is an rt.Part
	Pure      bool // as in GoFunc
	Out       GoStruct
	Output    []Column // one for each field of Out
}

// ReduceInput is the rows behind one iterator of a Reduce.
type ReduceInput struct {
	Node Node
	// Keys have the same types in every input, but for nullability.
	Keys []SortKey
	// Optional lets the function be called for a key that this input lacks.
	Optional bool
	In       GoStruct
	Values   []Expr // one for each field of In, of its type
}

// Inputs implements Node.
func (n *Exchange) Inputs() []*Node { return []*Node{&n.Input} }

// Columns implements Node.
func (n *Exchange) Columns() []Column {
	return withPosition(n.Input.Columns(), n.Position)
}

// Inputs implements Node.
func (n *Reduce) Inputs() []*Node {
	inputs := make([]*Node, len(n.From))
	for i := range n.From {
		inputs[i] = &n.From[i].Node
	}
	return inputs
}

// Columns implements Node.
func (n *Reduce) Columns() []Column { return n.Output }

// Exchanged returns the *Exchange or *Reduce whose parts the rows of n are
// still in, or nil.
func Exchanged(n Node) Node {
	switch start := StreamStart(n); start.(type) {
	case *Exchange, *Reduce:
		return start
	default:
		return nil
	}
}
