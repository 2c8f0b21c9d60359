package dsl

// Path gives the nodes that hold the character at a position, outermost first.
func (f *File) Path(at Position) []Node {
	var path []Node
	for _, decl := range f.Decls {
		if !decl.Range().Contains(at) {
			continue
		}
		walk(decl, func(n Node) {
			if n.Range().Contains(at) {
				path = append(path, n)
			}
		})
	}
	return path
}

// walk calls visit for a node and for every node within it, outermost first.
func walk(n Node, visit func(Node)) {
	visit(n)
	switch n := n.(type) {
	case *Decl:
		each(visit, n.Import)
		each(visit, n.Param)
		each(visit, n.Type)
		each(visit, n.Source, n.Store)
		each(visit, n.Pipe)
		each(visit, n.Pipeline)
	case *Import:
		each(visit, n.Name)
	case *Param:
		each(visit, n.Name)
		each(visit, n.Type)
		each(visit, n.Default)
	case *TypeDecl:
		each(visit, n.Name)
		each(visit, n.Schema)
	case *Source:
		each(visit, n.Name)
		each(visit, n.Connector, n.As)
		each(visit, n.Before, n.After)
		each(visit, n.Schema)
	case *Pipe:
		each(visit, n.Name)
		each(visit, n.Pipeline)
	case *Schema:
		each(visit, n.Fields...)
	case *Field:
		each(visit, n.Name)
		each(visit, n.Type)
		each(visit, n.From)
	case *Type:
		each(visit, n.Name)
		each(visit, n.Element)
		each(visit, n.Size)
	case *Pipeline:
		each(visit, n.Head)
		each(visit, n.With)
		each(visit, n.Stages...)
	case *Stage:
		each(visit, n.Word)
		each(visit, n.Items, n.On, n.By, n.OrderBy)
		each(visit, n.Block)
		each(visit, n.With)
	case *Items:
		each(visit, n.List...)
	case *Block:
		each(visit, n.List...)
	case *Item:
		each(visit, n.Name)
		each(visit, n.AliasRef())
		each(visit, n.Value)
	case *Arguments:
		each(visit, n.List...)
	case *Argument:
		each(visit, n.Value, n.By)
	case *String:
		for _, part := range n.Parts {
			each(visit, part.Param)
		}
	case *Unary:
		each(visit, n.Operand)
	case *Binary:
		each(visit, n.Left, n.Right)
	case *Call:
		each(visit, n.Func)
		each(visit, n.Args...)
	case *Parens:
		each(visit, n.List...)
	case *List:
		each(visit, n.Values...)
	}
}

// each walks those of the nodes that are there.
func each[N interface {
	Node
	comparable
}](visit func(Node), nodes ...N) {
	var absent N
	for _, n := range nodes {
		if n != absent {
			walk(n, visit)
		}
	}
}
