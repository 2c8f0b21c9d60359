package scalar

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// Block is Go statements being written.
type Block struct {
	names      *names
	statements []jen.Code
}

// NewFunc returns the body of a new function. Reserved names are never handed
// out.
func NewFunc(reserved ...string) *Block { return &Block{names: newNames(reserved)} }

// Add appends statements.
func (b *Block) Add(statements ...jen.Code) { b.statements = append(b.statements, statements...) }

// Nested returns an empty block that shares the function's names.
func (b *Block) Nested() *Block { return &Block{names: b.names} }

// Code returns the statements. A variable that they declare and never read
// gets a blank assignment, so a caller may use any part of a Value or none.
func (b *Block) Code() []jen.Code { return useVariables(b.statements) }

// Name returns a fresh lowerCamel identifier made from any text.
func (b *Block) Name(hint string) string { return b.names.fresh(hint) }

// OK returns the name of the function's variable for a call's second result,
// which must be read as soon as it is set.
func (b *Block) OK() string { return b.names.shared("ok") }

// Let binds v to variables, unless it is already an identifier or a literal.
func (b *Block) Let(hint string, v Value) Value {
	return newValue(v.Type, b.bind(hint, v.Expr), b.bind(hint+" null", v.null()))
}

func (b *Block) empty() bool { return len(b.statements) == 0 }

func (b *Block) bind(hint string, e Expr) Expr {
	if e.simple() {
		return e
	}
	variable := b.define(hint, e)
	variable.lasting = e.lasting
	return variable
}

// results binds the two results of a call. The second, ok or err, must be read
// at once.
func (b *Block) results(hint string, call Expr, second string) (Expr, Expr) {
	result, status := identifier(b.Name(hint)), identifier(b.names.shared(second))
	b.Add(jen.List(result.code, status.code).Op(":=").Add(call.code))
	return result, status
}

// define declares a new variable that starts as e.
func (b *Block) define(hint string, e Expr) Expr {
	variable := identifier(b.Name(hint))
	b.Add(variable.Code().Op(":=").Add(e.Code()))
	return variable
}

// declare declares a new variable that starts as its type's zero.
func (b *Block) declare(hint string, goType jen.Code) Expr {
	variable := identifier(b.Name(hint))
	b.Add(jen.Var().Add(variable.code, goType))
	return variable
}

func (b *Block) assign(variable, e Expr) {
	if !variable.same(e) {
		b.Add(variable.Code().Op("=").Add(e.code))
	}
}

// when runs body if cond holds.
func (b *Block) when(cond Expr, body *Block) { b.Add(jen.If(cond.code).Block(body.Code()...)) }

// Comment returns a // comment that is safe for any text.
func Comment(text string) *jen.Statement {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text))
	if strings.HasPrefix(text, "+build") {
		text = strconv.Quote(text) // else Go's tools take it for a build constraint
	}
	return jen.Comment("// " + text)
}
