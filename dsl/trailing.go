package dsl

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// CommentAfter gives the comment that follows a node on its line, with nothing between them.
func (f *File) CommentAfter(n Node) (Comment, bool) {
	tokens := n.tokens()
	last := tokens[len(tokens)-1]
	if !strings.HasPrefix(strings.TrimLeft(f.text[last.Pos.Offset+len(last.Value):], " \t"), "//") {
		return Comment{}, false
	}
	i, found := f.commentOn(last.Pos.Line)
	if !found {
		return Comment{}, false
	}
	return f.Comments[i], true
}

// commentOn gives the place in f.Comments of a line's comment, or else of the next.
func (f *File) commentOn(line int) (int, bool) {
	return slices.BinarySearchFunc(f.Comments, line, func(c Comment, line int) int { return c.Range.Start.Line - line })
}

// AsExpr gives the expression that the comment's whole text spells, but for a
// last comma, or nil. Its positions are not the file's.
func (c Comment) AsExpr() Expr {
	text := strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(c.Text, "//")), ",")
	statements, problem := split(scan(text))
	if problem != nil || len(statements) != 1 {
		return nil
	}
	lex, err := lexer.Upgrade(&tokenStream{statements[0].tokens})
	if err != nil {
		return nil
	}
	e, err := theGrammar().expression(lex)
	if err != nil || !lex.Peek().EOF() {
		return nil
	}
	return e
}
