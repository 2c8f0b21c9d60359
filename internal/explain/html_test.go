package explain

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// visit is what testdata/visitor.html has seen.
type visit struct {
	Error, Title                                   string
	Nodes, Details, Source, Go, FromSource, FromGo []string
	Edges, Injected                                int
	Scrolled, Fits                                 bool
}

func visitInChromium(t *testing.T, page string) (seen visit) {
	chromium := program(t, "chromium", "chromium-browser", "google-chrome")
	posted := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/visitor.html")
		case "/plan":
			_, _ = io.WriteString(w, page)
		case "/seen":
			body, _ := io.ReadAll(r.Body)
			posted <- body
		case "/favicon.ico":
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--enable-logging=stderr", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root with one
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	log, err := exec.CommandContext(ctx, chromium, append(args, server.URL)...).CombinedOutput()
	if err != nil || len(posted) == 0 || strings.Contains(string(log), ":CONSOLE") {
		t.Fatalf("%v:\n%s", err, log)
	}
	must(t, json.Unmarshal(<-posted, &seen))
	return seen
}

func TestPageInChromium(t *testing.T) {
	plan := described(t, "testdata/hostile.pipe")
	seen := visitInChromium(t, written(t, plan.HTML))
	if seen.Error != "" || seen.Injected != 0 || seen.Title != "testdata/hostile.pipe · pipec explain" {
		t.Fatalf("saw %+v", seen)
	}
	var titles []string
	for _, n := range plan.Nodes {
		titles = append(titles, n.title())
	}
	if diff := cmp.Diff(titles, seen.Nodes); diff != "" || seen.Edges != len(titles)-1 {
		t.Errorf("%d edges, and nodes -want +got:\n%s", seen.Edges, diff)
	}
	for _, c := range []struct {
		what  string
		got   []string
		first string
	}{
		{"the scan's details", seen.Details, "`" + hostileColumn + "` string"},
		{"its source", seen.Source, `source odd = csv("<img src=x onerror=alert(1)>.csv")`},
		{"its Go", seen.Go, "readOdd takes the rows of the source"},
		{"the node of a source line", seen.FromSource, "lookup seen on id"},
		{"the node of a Go line", seen.FromGo, `write sql(other, table: "out"`},
	} {
		if len(c.got) == 0 || !strings.Contains(c.got[0], c.first) {
			t.Errorf("%s: got %q, want %q", c.what, c.got, c.first)
		}
	}
	if !seen.Scrolled || !seen.Fits {
		t.Errorf("marked lines are in view: %v; the graph fits: %v", seen.Scrolled, seen.Fits)
	}
}
