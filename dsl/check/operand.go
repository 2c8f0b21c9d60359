package check

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/eval"
	"github.com/pipec-dev/pipec/ir/spell"
)

var (
	intType    = ir.Type{Kind: ir.Int}
	floatType  = ir.Type{Kind: ir.Float}
	stringType = ir.Type{Kind: ir.String}
	boolType   = ir.Type{Kind: ir.Bool}
)

func decimalOf(precision, scale int) ir.Type {
	return ir.Type{Kind: ir.Decimal, Precision: precision, Scale: scale}
}

func intConst(n int64) *ir.Const { return &ir.Const{Of: intType, Int: big.NewInt(n)} }

// operand is a checked expression. A number made of literals has no type yet
// and is held in exact; null has none either, and has neither field set.
type operand struct {
	at    dsl.Node
	value ir.Expr
	exact *literal
	// column is set for a column that is taken by its name, and so not written at at.
	column string
	// elements is not nil for a list in square brackets.
	elements []operand
	// member is set if the operand stands for the elements of the list at at.
	member bool
}

func (o operand) isNull() bool { return o.value == nil && o.exact == nil }

func (o operand) nullable() bool { return o.isNull() || o.value != nil && o.value.Type().Nullable }

// kind is the kind that the operand has where nothing asks for another. That of null is zero.
func (o operand) kind() ir.Kind {
	switch {
	case o.value != nil:
		return o.value.Type().Kind
	case o.exact == nil:
		return 0
	case o.exact.kind == ir.Int:
		return ir.Int
	}
	return ir.Float
}

// describe names the operand's type for a message.
func (o operand) describe() string {
	switch {
	case o.isNull():
		return "null"
	case o.value != nil:
		return article(o.value.Type())
	}
	return article(ir.Type{Kind: o.kind()})
}

func article(t ir.Type) string {
	switch t.Kind {
	case ir.Int:
		return "an int"
	case ir.Bytes:
		return "bytes"
	}
	if untyped(t) {
		return "a list"
	}
	return "a " + t.NotNull().String()
}

// typed gives the operand's value where nothing asks for a type.
func (c *checker) typed(o operand) ir.Expr {
	if o.isNull() {
		c.fail(o.at, "nothing here says which type this null has", "give it one, as in int(null) or string(null)")
	}
	if o.value != nil {
		c.requireElementType(o.at, o.value.Type())
		return o.value
	}
	return c.convert(o, ir.Type{Kind: o.kind()})
}

// convert gives the operand a type, keeping its own nullability.
func (c *checker) convert(o operand, to ir.Type) ir.Expr {
	switch {
	case o.isNull():
		return &ir.Const{Of: to.OrNull(true), Null: true}
	case o.elements != nil && to.Kind == ir.List:
		return c.literalListOf(o, to.Element())
	case o.exact != nil:
		return c.literalAs(o, to.NotNull())
	}
	return c.cast(o.value, to, o.at)
}

func (c *checker) cast(value ir.Expr, to ir.Type, at dsl.Node) ir.Expr {
	if value.Type().NotNull() == to.NotNull() {
		return value
	}
	return c.strict(ir.Cast, to, at, value)
}

func (c *checker) boolean(o operand) ir.Expr {
	if !o.isNull() && o.kind() != ir.Bool {
		hint := "compare it with something"
		if o.value != nil && o.value.Type().Nullable {
			hint += ", or write " + c.text(o.at) + " is not null"
		}
		c.fail(o.at, "a condition must be a bool, not "+o.describe(), hint)
	}
	return c.convert(o, boolType)
}

// assign gives the operand a declared type, where that loses nothing. A string
// constant may stand for a date, a timestamp or bytes.
func (c *checker) assign(o operand, to ir.Type) ir.Expr {
	if !to.Nullable && o.nullable() {
		c.fail(o.at, fmt.Sprintf("this may be null, but %s never is", article(to)), "declare the type with a ?, or give a fallback with ??")
	}
	if !assignable(o, to) {
		c.fail(o.at, fmt.Sprintf("%s goes here, not %s", article(to), o.describe()), when(ir.CanCast(o.kind(), to.Kind), c.conversion(o, to)))
	}
	return c.convert(o, to)
}

// assignTo is assign for a target that a message has to name. The note says
// how the target could take a null.
func (c *checker) assignTo(o operand, to ir.Type, target, note string) ir.Expr {
	value, remedy := func() string { return c.text(o.at) }, "write "
	if o.column != "" {
		value, remedy = func() string { return spell.Name(o.column) }, "first write | set "+spell.Name(o.column)+" = "
	}
	switch {
	case !to.Nullable && o.isNull():
		c.fail(o.at, target+" cannot be null", "give a value", note)
	case !to.Nullable && o.nullable():
		c.fail(o.at, fmt.Sprintf("%s may be null, but %s never is", value(), target), remedy+value()+" ?? FALLBACK", note)
	case !assignable(o, to):
		c.fail(o.at, fmt.Sprintf("%s is %s, but %s is %s", value(), o.describe(), target, article(to)),
			when(ir.CanCast(o.kind(), to.Kind), remedy+conversionOf(value(), to)))
	}
	return c.convert(o, to)
}

// assignable reports whether the operand, unless it is null, takes a type without loss.
func assignable(o operand, to ir.Type) bool {
	_, constant := o.value.(*ir.Const)
	from := o.kind()
	fits := from == to.Kind || from == ir.Int && to.Kind.Numeric() || from == ir.Decimal && to.Kind == ir.Float
	switch {
	case o.isNull():
		fits = true
	case from == ir.List:
		fits = fits && listFits(o, to)
	case o.exact != nil:
		fits = fits || to.Kind == ir.Decimal
	case from == ir.Decimal && to.Kind == ir.Decimal:
		fits = o.value.Type().Scale <= to.Scale
	case from == ir.String && constant:
		fits = fits || to.Kind == ir.Date || to.Kind == ir.Timestamp || to.Kind == ir.Bytes
	}
	return fits
}

// conversion suggests the call that gives o a type.
func (c *checker) conversion(o operand, to ir.Type) string {
	return "write " + conversionOf(c.text(o.at), to)
}

func conversionOf(value string, to ir.Type) string {
	if to.Kind == ir.Decimal {
		return fmt.Sprintf("decimal(%s, %d, %d)", value, to.Precision, to.Scale)
	}
	return fmt.Sprintf("%s(%s)", to.Kind, value)
}

// asDecimal gives the decimal type that holds every value of an int or decimal type.
func asDecimal(t ir.Type) ir.Type {
	if t.Kind == ir.Int {
		return decimalOf(ir.IntPrecision, 0).OrNull(t.Nullable)
	}
	return t
}

// whole is the number of digits before a decimal's point.
func whole(t ir.Type) int { return t.Precision - t.Scale }

// widen gives the type that holds the values of both a and b. A decimal's
// precision may pass the maximum.
func widen(a, b ir.Type) (ir.Type, bool) {
	nullable := a.Nullable || b.Nullable
	switch {
	case a.Kind == ir.List && b.Kind == ir.List:
		return widenList(a, b)
	case a.Kind == b.Kind && a.Kind != ir.Decimal:
		return a.OrNull(nullable), true
	case !a.Kind.Numeric() || !b.Kind.Numeric():
		return ir.Type{}, false
	case a.Kind == ir.Float || b.Kind == ir.Float:
		return floatType.OrNull(nullable), true
	}
	a, b = asDecimal(a), asDecimal(b)
	scale := max(a.Scale, b.Scale)
	return decimalOf(max(whole(a), whole(b))+scale, scale).OrNull(nullable), true
}

func capped(t ir.Type) ir.Type {
	t.Precision = min(t.Precision, ir.MaxPrecision)
	return t
}

// own gives the type that an operand brings to a mix, which is a decimal for a
// literal if the mix has a decimal.
func (c *checker) own(o operand, besideDecimal bool) ir.Type {
	switch {
	case o.value != nil:
		return o.value.Type()
	case besideDecimal && o.exact.kind != ir.Float:
		return c.literalType(o)
	}
	return ir.Type{Kind: o.kind()}
}

// common gives the type to which all the operands widen, before it is capped.
// The verb says what they are wanted for.
func (c *checker) common(verb string, operands []operand) ir.Type {
	if slices.ContainsFunc(operands, isList) && !slices.ContainsFunc(operands, isScalar) {
		return c.commonList(verb, operands)
	}
	var decimal, float bool
	for _, o := range operands {
		decimal = decimal || o.kind() == ir.Decimal
		float = float || o.value != nil && o.kind() == ir.Float
	}
	var all ir.Type
	var first operand
	for _, o := range operands {
		if o.isNull() {
			continue
		}
		t := c.own(o, decimal && !float)
		if first.isNull() {
			all, first = t, o
		}
		var ok bool
		if all, ok = widen(all, t); !ok {
			c.fail(o.at, fmt.Sprintf("cannot %s %s with %s", verb, first.describe(), o.describe()), c.reconcile(first, o))
		}
	}
	if first.isNull() {
		c.typed(operands[0])
	}
	return all
}

// reconcile suggests the conversion that brings two operands to one type.
func (c *checker) reconcile(a, b operand) string {
	if b.kind() == ir.String || b.kind() == ir.Date && a.kind() == ir.Timestamp || b.kind() == ir.Bool && a.kind() == ir.Int {
		a, b = b, a
	}
	if a.member || b.member {
		return notConverted
	}
	if isList(a) || isList(b) {
		return ""
	}
	if hint := cmp.Or(c.misquoted(a, b), c.misquoted(b, a)); hint != "" {
		return hint
	}
	to := c.own(b, false)
	if text, ok := a.value.(*ir.Const); ok && a.kind() == ir.String {
		if _, err := eval.Parse(text.Text, to); err != nil {
			return c.conversion(b, stringType)
		}
	}
	if _, text := a.value.(*ir.Ref); text && a.kind() == ir.String && b.exact != nil {
		return fmt.Sprintf(`write "%s", or convert with %s(%s)`, c.text(b.at), to.Kind, c.text(a.at))
	}
	return when(ir.CanCast(a.kind(), to.Kind), c.conversion(a, to))
}

// unify brings the alternatives of an if or a ?? to one type.
func (c *checker) unify(operands ...operand) ([]ir.Expr, ir.Type) {
	result := capped(c.common("mix", operands))
	values := make([]ir.Expr, len(operands))
	for i, o := range operands {
		values[i] = c.convert(o, result)
	}
	return values, result.OrNull(anyNullable(values))
}
