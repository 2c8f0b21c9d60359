package ir

// Plan is a whole job.
type Plan struct {
	File   string   // the .pipe file's name, as errors give it
	Lines  []string // its text
	Params []*Param
	// Roots are the nodes that nothing reads: each *Write, and any *Assert
	// that stands beside the flow of rows.
	Roots []Node

	// Imports are the paths of the Go packages that the job uses.
	Imports []string

	lastColumn ColumnID
}

// Param is a value given when the job runs.
type Param struct {
	Name string
	Type Type
	Doc  string // the comment above it
	// Default may read earlier params and the environment. Without one, the
	// param is required, or null if its type allows.
	Default Expr
}

// NewColumn returns a column with an ID of its own.
func (p *Plan) NewColumn(name string, t Type) Column {
	p.lastColumn++
	return Column{ID: p.lastColumn, Name: name, Type: t}
}

// Nodes lists every node once, each after its inputs.
func (p *Plan) Nodes() []Node {
	var nodes []Node
	seen := map[Node]bool{}
	var visit func(Node)
	visit = func(n Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, input := range n.Inputs() {
			visit(*input)
		}
		nodes = append(nodes, n)
	}
	for _, root := range p.Roots {
		visit(root)
	}
	return nodes
}

// Use is one reading of a node: by Node, as its input number Input.
type Use struct {
	Node  Node
	Input int
}

// Uses maps each node to its readers, in the order of Nodes.
func (p *Plan) Uses() map[Node][]Use {
	uses := map[Node][]Use{}
	for _, n := range p.Nodes() {
		for i, input := range n.Inputs() {
			uses[*input] = append(uses[*input], Use{n, i})
		}
	}
	return uses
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
