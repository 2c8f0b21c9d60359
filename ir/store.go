package ir

import (
	"slices"
	"strings"
)

// Store is a declared keyed map. As a connector it is a source whose fields
// are the store's, or a sink whose Write.Output is in the order of its fields.
// A job has at most one stage that changes it.
type Store struct {
	Label string
	Pos   Pos
	// Location is a folder or a redis:// URL. It is nil for a store that lives for one run.
	Location Expr
	Map      string
	Fields   []StoreField
}

// StoreField is a column of a store.
type StoreField struct {
	Name string
	Type Type
	Key  bool // never nullable
}

// Name implements Connector.
func (*Store) Name() string { return "kv" }

// OnServer reports whether the Location is a URL, whatever the params.
func (s *Store) OnServer() bool {
	start, _ := KnownEnds(s.Location)
	return strings.Contains(start, "://")
}

// InFolder reports whether the Location is a folder, whatever the params.
func (s *Store) InFolder() bool {
	start, _ := KnownEnds(s.Location)
	_, whole := s.Location.(*Const)
	return !s.OnServer() && (whole || strings.Contains(start, "/") && !strings.Contains(start, ":"))
}

// Schema spells the fields. A store keeps this text, and compares it with each
// job's, so its form never changes.
func (s *Store) Schema() string {
	fields := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		name := field.Name
		if strings.ContainsAny(name, " ,") {
			name = "`" + name + "`"
		}
		if fields[i] = name + " " + field.Type.String(); field.Key {
			fields[i] += " key"
		}
	}
	return strings.Join(fields, ", ")
}

// StoreAccess is a lookup or a put_if_absent. Its rows keep their positions.
type StoreAccess struct {
	NodeInfo
	Input Node
	Store *Store
	// Put stores each row whose key is absent, the earliest of equal keys. It
	// is an effect: nothing may change which rows reach it, or drop it.
	Put bool
	// Values are of the types of the store's key fields, or for Put of all its
	// fields, in order. Those of a lookup may be null, which is a miss.
	Values []Expr
	// Entry is a nullable column for each field of the store: the entry that was found.
	Entry []Column
	// Concurrency is the operations in flight for each worker; 0 is the default.
	Concurrency int
	// Unordered is ordered: false, which frees a sink from position order.
	Unordered bool
	// Position is as for Distinct, and only for Put: a lookup delivers its rows in order.
	Position *Column
}

// Inputs implements Node.
func (n *StoreAccess) Inputs() []*Node { return []*Node{&n.Input} }

// Columns implements Node.
func (n *StoreAccess) Columns() []Column {
	return withPosition(slices.Concat(n.Input.Columns(), n.Entry), n.Position)
}
