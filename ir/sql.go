package ir

import (
	"strings"

	"github.com/pipec-dev/pipec/ir/spell"
	"github.com/pipec-dev/pipec/rt/sqlio"
)

// SQL is an sql(...) source or sink. Its expressions read only params and the environment.
type SQL struct {
	URL Expr
	// Driver is empty if every driver has to be linked.
	Driver string
	// Table is nil for a source with a Query, which takes Args.
	Table Expr
	Query string
	Args  []Expr

	// Split is a column's name in the database. Splits is 0 unless it was given.
	Split  string
	Splits int
	// Inconsistent lets connections that cannot share a snapshot read at once.
	Inconsistent bool
	// Filters are set by a pass. The database may apply them; the plan does in any case.
	Filters []SQLFilter

	Mode sqlio.Mode
	Key  []string
}

// SQLFilter is a condition on one declared field, with an operator of sqlio.Filter.
type SQLFilter struct {
	Field  int
	Op     string
	Values []Expr
}

// Name implements Connector.
func (*SQL) Name() string { return "sql" }

// SQLOf returns a source's connector if that is sql(...), or else nil.
func SQLOf(source *Source) *SQL {
	db, _ := source.Connector.(*SQL)
	return db
}

// keepsOrder reports whether a source's rows have positions.
func keepsOrder(source *Source) bool {
	db := SQLOf(source)
	return db == nil || db.Table == nil && db.Split == ""
}

// SQLField describes a column, under its name in the database.
func SQLField(name string, t Type) sqlio.Field {
	return sqlio.Field{Name: name, Kind: sqlio.Kind(t.Kind.String()), Precision: t.Precision, Scale: t.Scale, Nullable: t.Nullable}
}

// SQLFields describes every declared field of a source, and which of them the scan reads.
func SQLFields(n *Scan) []sqlio.Field {
	fields := make([]sqlio.Field, len(n.Source.Fields))
	for i, field := range n.Source.Fields {
		fields[i] = SQLField(field.Header, field.Column.Type)
		fields[i].Unread = true
	}
	for _, field := range n.Fields {
		fields[field.Index].Unread = false
	}
	return fields
}

func (p printer) sql(db *SQL) string {
	parts := []string{p.secret(db.URL)}
	if db.Table != nil {
		parts = append(parts, "table: "+p.expr(db.Table))
	} else {
		parts = append(parts, "query: "+spell.String(db.Query))
	}
	if db.Mode != "" {
		parts = append(parts, "mode: "+string(db.Mode))
	}
	if len(db.Key) > 0 {
		parts = append(parts, "key: ("+list(db.Key, spell.Name)+")")
	}
	return "sql(" + strings.Join(parts, ", ") + ")"
}

// secret spells a URL without any text that may be a password.
func (p printer) secret(url Expr) string {
	switch url := url.(type) {
	case *Const:
		if address, err := sqlio.ParseAddress(url.Text); err == nil {
			return spell.String(address.String())
		}
	case *ParamRef:
		return p.expr(url)
	case *Call:
		if url.Op == Env {
			return p.expr(url)
		}
	}
	return "..."
}
