package lsp

import (
	"context"
	"strings"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/dsl/check"
)

// document is a file that is open in the editor.
type document struct {
	uri  uri.URI
	code goCode
	// current is nil once the file is closed.
	current atomic.Pointer[revision]
	// changed holds at most one signal, so edits made during a check cost one more.
	changed chan struct{}
}

// revision is a document's text at one time.
type revision struct {
	*text
	version int32
}

func newDocument(address uri.URI) *document {
	d := &document{uri: address, changed: make(chan struct{}, 1)}
	d.code.job = "untitled.pipe"
	if address.IsFile() {
		d.code.job = address.FsPath()
	}
	return d
}

func (d *document) edit(content string, version int32) {
	d.current.Store(&revision{newText(content), version})
	d.signal()
}

func (d *document) reloadGo() {
	d.code.stale.Store(true)
	d.signal()
}

func (d *document) signal() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *document) close() {
	d.current.Store(nil)
	close(d.changed)
}

// diagnose publishes a document's mistakes after each change, until it is closed.
func (s *server) diagnose(d *document) {
	for range d.changed {
		r := d.current.Load()
		if r == nil {
			return
		}
		params := &protocol.PublishDiagnosticsParams{URI: d.uri, Version: protocol.NewOptional(r.version), Diagnostics: d.mistakes(r)}
		s.publishing.Lock()
		if d.current.Load() == r {
			_ = s.client.PublishDiagnostics(context.Background(), params) // Serve reports a broken connection
		}
		s.publishing.Unlock()
	}
}

func (d *document) mistakes(r *revision) []protocol.Diagnostic {
	file, problems := dsl.Parse(d.code.job, []byte(r.content))
	all := []protocol.Diagnostic{}
	add := func(at dsl.Range, message string) {
		all = append(all, protocol.Diagnostic{
			Range: r.span(at), Severity: protocol.DiagnosticSeverityError,
			Source: protocol.NewOptional("pipec"), Message: protocol.String(message),
		})
	}
	code := d.code.load(file)
	if code.unusable != nil {
		// Every use of the package would be a mistake too.
		add(dsl.Range{Start: dsl.Position{Line: 1, Column: 1}, End: dsl.Position{Line: 2, Column: 1}}, code.unusable.Error())
	} else {
		problems = check.Mistakes(file, problems, code.options)
	}
	for _, p := range problems {
		add(p.Range, strings.Join(append([]string{p.Message}, p.Notes...), "\n"))
	}
	return all
}
