// Package lsp is the language server for .pipe files. What a name means is the
// checker's to say; this package keeps the open files and speaks the protocol.
package lsp

import (
	"context"
	"errors"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Serve answers an editor until it says to exit or hangs up.
func Serve(stream io.ReadWriteCloser, version string) error {
	s := &server{version: version, documents: map[uri.URI]*document{}, exit: make(chan error, 1)}
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s.client = protocol.ClientDispatcher(conn)
	// Not protocol.NewServer, whose handlers overlap: edits must apply in order.
	conn.Go(context.Background(), s.guarded(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	select {
	case err := <-s.exit:
		return err
	case <-conn.Done():
		return conn.Err()
	}
}

// codec reads and writes the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// server is used by one handler at a time. One that may be slow takes what it
// needs from it and then calls jsonrpc2.Async.
type server struct {
	protocol.UnimplementedServer
	version   string
	client    protocol.Client
	documents map[uri.URI]*document
	exit      chan error

	started, stopped bool
	canWatch         bool // the editor can tell of changes to files
	// publishing keeps the diagnostics of an old text from following those of a newer.
	publishing sync.Mutex
}

// guarded refuses what comes before initialize or after shutdown. It also drops
// the error of a notification, which would end the connection.
func (s *server) guarded(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		call := request.IsCall()
		switch method := request.Method(); {
		case method == protocol.MethodExit:
			return nil, s.Exit(ctx)
		case s.stopped:
			err = jsonrpc2.ErrInvalidRequest
		case !s.started && method != protocol.MethodInitialize:
			err = jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "initialize comes first")
		default:
			result, err = handle(ctx, request)
		}
		if !call {
			return nil, nil
		}
		return result, err
	}
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.started = true
	if w := params.Capabilities.Workspace; w != nil && w.DidChangeWatchedFiles != nil && w.DidChangeWatchedFiles.DynamicRegistration != nil {
		s.canWatch = *w.DidChangeWatchedFiles.DynamicRegistration
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "pipec", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			HoverProvider:              protocol.Boolean(true),
			DefinitionProvider:         protocol.Boolean(true),
			DocumentFormattingProvider: protocol.Boolean(true),
		},
	}, nil
}

func (s *server) Initialized(ctx context.Context, _ *protocol.InitializedParams) error {
	if !s.canWatch {
		return nil
	}
	jsonrpc2.Async(ctx)
	return s.client.RegisterCapability(ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID: "go-files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: protocol.LSPAny(`{"watchers": [{"globPattern": "**/*.{go,mod,work}"}]}`),
	}}})
}

func (s *server) Shutdown(context.Context) error {
	s.stopped = true
	return nil
}

func (s *server) Exit(context.Context) error {
	var err error
	if !s.stopped {
		err = errors.New("the editor said to exit without a shutdown")
	}
	select {
	case s.exit <- err:
	default:
	}
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	d := s.documents[item.URI]
	if d == nil {
		d = newDocument(item.URI)
		s.documents[item.URI] = d
		go s.diagnose(d)
	}
	d.edit(item.Text, item.Version)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	d := s.documents[params.TextDocument.URI]
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok && d != nil {
			d.edit(whole.Text, params.TextDocument.Version)
		}
	}
	return nil
}

func (s *server) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	if d := s.documents[params.TextDocument.URI]; d != nil {
		d.reloadGo()
	}
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	for _, d := range s.documents {
		d.reloadGo()
	}
	return nil
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	d := s.documents[params.TextDocument.URI]
	if d == nil {
		return nil
	}
	delete(s.documents, d.uri)
	d.close()
	s.publishing.Lock()
	defer s.publishing.Unlock()
	return s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: []protocol.Diagnostic{}})
}
