package ir

import (
	"slices"

	encoded "github.com/pipec-dev/pipec/rt/list"
)

// The operations on lists. A Cast may also widen a list to a type that holds
// its elements as they are, or give its JSON as a string.
const (
	// MakeList takes one or more values of the element type, and is never null.
	MakeList Op = "list"
	// ListLen counts the elements, null ones too.
	ListLen Op = "list len"
	// ListContains takes a list and a value of its element type, which may differ
	// in precision. Null elements match nothing.
	ListContains Op = "list contains"
	// Split cuts a string at each separator, or into characters if that is empty.
	// It gives at least one part.
	Split Op = "split"
)

// Encoding describes the elements of a list type to package rt/list.
func (t Type) Encoding() encoded.Of {
	return encoded.Of{Kind: encoded.Kind(t.elementKind), Precision: t.Precision, Scale: t.Scale, Nullable: t.elementNullable}
}

// Explode gives each row once for each element of a list, in order. A null list has none.
type Explode struct {
	NodeInfo
	Input   Node
	List    Expr
	Element Column
	// Left keeps a row without elements, with a null one.
	Left bool
}

// Inputs implements Node.
func (n *Explode) Inputs() []*Node { return []*Node{&n.Input} }

// Columns implements Node.
func (n *Explode) Columns() []Column { return append(slices.Clip(n.Input.Columns()), n.Element) }
