package lsp

import (
	"cmp"
	"context"
	"fmt"
	"go/types"
	"os"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/dsl/check"
)

// take gives a document as it is now, and lets later messages be handled.
func (s *server) take(ctx context.Context, id protocol.TextDocumentIdentifier) (*document, *revision, error) {
	d := s.documents[id.URI]
	if d == nil {
		return nil, nil, jsonrpc2.NewError(jsonrpc2.ErrInvalidParams.Code, id.URI.String()+" is not open")
	}
	defer jsonrpc2.Async(ctx)
	return d, d.current.Load(), nil
}

// sighting is what is at a position.
type sighting struct {
	*check.Symbol // nil if nothing is
	reach         dsl.Range
	text          *text
	code          *loaded
}

func (s *server) look(ctx context.Context, params protocol.TextDocumentPositionParams) (sighting, error) {
	d, r, err := s.take(ctx, params.TextDocument)
	if err != nil {
		return sighting{}, err
	}
	file, at := dsl.Salvage(d.code.job, []byte(r.content)), r.inJob(params.Position)
	seen := sighting{text: r.text, code: d.code.load(file)}
	seen.Symbol, seen.reach = check.Describe(file, file.OnName(at), seen.code.options)
	return seen, nil
}

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	seen, err := s.look(ctx, params.TextDocumentPositionParams)
	if seen.Symbol == nil {
		return nil, err
	}
	return &protocol.Hover{Contents: markdown(*seen.Symbol, seen.code), Range: new(seen.text.span(seen.reach))}, nil
}

func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	seen, err := s.look(ctx, params.TextDocumentPositionParams)
	switch {
	case seen.Symbol == nil:
	case seen.Go != nil:
		return seen.code.locate(seen.Go)
	case seen.At != dsl.Range{}:
		return protocol.LocationSlice{{URI: params.TextDocument.URI, Range: seen.text.span(seen.At)}}, nil
	}
	return nil, err
}

func (l *loaded) locate(object types.Object) (protocol.DefinitionResult, error) {
	at, _ := l.Declaration(object)
	if !at.IsValid() {
		return nil, nil
	}
	content, err := os.ReadFile(at.Filename)
	if err != nil {
		return nil, err
	}
	t := newText(string(content))
	place := func(offset int) protocol.Position { return t.at(min(offset, len(content))) }
	return protocol.LocationSlice{{URI: uri.File(at.Filename), Range: protocol.Range{Start: place(at.Offset), End: place(at.Offset + len(object.Name()))}}}, nil
}

var itemKinds = map[check.Kind]protocol.CompletionItemKind{
	check.ColumnSymbol: protocol.CompletionItemKindField, check.ParamSymbol: protocol.CompletionItemKindVariable,
	check.RowsSymbol: protocol.CompletionItemKindStruct, check.OptionSymbol: protocol.CompletionItemKindProperty,
	check.ChoiceSymbol: protocol.CompletionItemKindEnumMember, check.StageSymbol: protocol.CompletionItemKindKeyword,
	check.ConnectorSymbol: protocol.CompletionItemKindConstructor, check.AggregateSymbol: protocol.CompletionItemKindFunction,
	check.FunctionSymbol: protocol.CompletionItemKindFunction, check.ConstantSymbol: protocol.CompletionItemKindConstant,
	check.TypeSymbol: protocol.CompletionItemKindClass, check.PackageSymbol: protocol.CompletionItemKindModule,
	check.KeywordSymbol: protocol.CompletionItemKindKeyword,
}

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	d, r, err := s.take(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	items := protocol.CompletionItemSlice{}
	cursor := dsl.AtCursor(d.code.job, []byte(r.content), r.inJob(params.Position))
	if cursor == nil {
		return items, nil
	}
	code, typed := d.code.load(cursor.File), r.span(cursor.Typed)
	for i, symbol := range check.Complete(cursor, code.options) {
		edit := &protocol.TextEdit{Range: typed, NewText: symbol.Name}
		if symbol.Kind == check.OptionSymbol {
			edit.NewText += ": "
		}
		detail, _, _ := strings.Cut(cmp.Or(symbol.Type, symbol.Form), "\n")
		item := protocol.CompletionItem{
			Label: symbol.Name, Kind: itemKinds[symbol.Kind], TextEdit: edit,
			Detail: protocol.NewOptional(detail), SortText: protocol.NewOptional(fmt.Sprintf("%05d", i)),
		}
		if symbol.Doc != "" || symbol.Go != nil || symbol.Columns != nil {
			item.Documentation = markdown(symbol, code)
		}
		items = append(items, item)
	}
	return items, nil
}

// Formatting changes nothing in a file with a syntax error, which the diagnostics show.
func (s *server) Formatting(ctx context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d, r, err := s.take(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	edits := []protocol.TextEdit{}
	if formatted, err := dsl.Format(d.code.job, []byte(r.content)); err == nil {
		edits = r.editsTo(string(formatted))
	}
	return edits, nil
}
