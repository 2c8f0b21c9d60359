package scalar

import (
	"fmt"
	"testing"

	"github.com/dave/jennifer/jen"
)

func TestNames(t *testing.T) {
	b := NewFunc("w")
	for _, c := range [][2]string{
		{"Order Date", "orderDate"}, {"order_date", "orderDate2"}, {"orderDate3", "orderDate3"}, {"ORDER-DATE", "orderDate4"},
		{"type", "type2"}, {"len", "len2"}, {"value", "value2"}, {"w", "w2"},
		{"2024", "v2024"}, {"*/\n", "v"}, {"Größe", "größe"},
	} {
		if got := b.Nested().Name(c[0]); got != c[1] {
			t.Errorf("Name(%q) = %s, want %s", c[0], got, c[1])
		}
	}
}

func TestSpelling(t *testing.T) {
	a, b, c := Atom(jen.Id("a")), Atom(jen.Id("b")), Atom(jen.Id("r").Dot("c"))
	for want, code := range map[string]*jen.Statement{
		"(a || b) && r.c":  And(Or(a, b), c).Code(),
		"a && b || r.c":    Or(And(a, b), c).Code(),
		"!a && b":          Not(Or(a, Not(b))).Code(),
		"a || b":           Or(Or(a, b), a).Code(),
		"a":                And(a, Atom(jen.True())).Code(),
		"int64(7)":         Literal(constant("7", intType)).Expr.Code(),
		"// a */ b  c":     Comment("a */\nb\ufeff\rc\n"),
		`// "+build none"`: Comment("+build none"),
	} {
		if got := fmt.Sprintf("%#v", code); got != want && got != want+"\n" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
