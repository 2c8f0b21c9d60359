package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func init() { commands["editor"] = reportEditor }

// typicalPart is 25 lines of a job. Each # becomes its number.
const typicalPart = `// The orders of region #.
source orders# = csv("orders#.csv", sep: ";") {
  id          int
  customer_id int
  total       decimal(12, 2)
  placed      date from "Order Date"
  note        string?
}
source customers# = csv("customers#.csv") { id int, name string, country string? }

orders#
  | where placed >= date("2024-01-01") and total > 10 and not like(note ?? "", "%test%")
  | join customers# on customer_id == customers#.id
  | set net = round(total * (1 - 0.19), 2), region = if(country in ("DE", "FR", "IT"), "EU", "other")
  | set label = upper(substr(trim(name), 1, 3)) + "-" + string(year(placed))
  | window by name order by placed { so_far = sum(net), n = row_number() }
  | group by region, label, month = trunc(placed, "month") {
      revenue = sum(net)
      spread  = max(so_far) - min(so_far)
      buyers  = count_distinct(customer_id)
    }
  | sort by revenue desc, label
  | limit 100
  | write csv("out#.csv")

`

func numbered(text string, times int) string {
	var b strings.Builder
	for i := range times {
		b.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return b.String()
}

type editedJob struct {
	name, text string
	mistaken   bool
}

// editedJobs have 500 lines each.
func editedJobs() []editedJob {
	const source, sink = "source s = csv(\"s.csv\") { x int }\ns\n", "  | write log()\n"
	return []editedJob{
		{name: "20 pipelines", text: numbered(typicalPart, 20)},
		{name: "the same, with 40 mistakes", text: numbered(strings.NewReplacer("> 10", "> totl", "upper", "uper").Replace(typicalPart), 20), mistaken: true},
		{name: "497 stages", text: source + numbered("  | set x = x + #\n", 497) + sink},
		{name: "440 columns, 56 stages", text: "source s = csv(\"s.csv\") {\n" + numbered("  column# int\n", 440) + "}\ns\n" + numbered("  | set sum# = column# + 1\n", 56) + sink},
		{name: "calls nested 98 deep", text: source + numbered("  | set x =\n"+strings.Repeat("abs(((\n", 32)+"abs(abs(x))\n"+strings.Repeat(")))\n", 32), 7) + strings.Repeat("\n", 35) + sink},
	}
}

// reportEditor times pipec check, and the language server's answer to an edit.
func reportEditor(ctx context.Context, h *harness) error {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	runs, path := 5*h.runs, filepath.Join(h.scratch, "edited.pipe")
	rows := table{{"a job of 500 lines", "`pipec check`", "edit to diagnostics", "completion"}}
	for _, job := range editedJobs() {
		if err := os.WriteFile(path, []byte(job.text), 0o644); err != nil {
			return err
		}
		checking, err := medianOf(runs, func() error {
			said, err := exec.CommandContext(ctx, compiler.compiler, "check", path).CombinedOutput()
			if (err != nil) != job.mistaken {
				return fmt.Errorf("pipec check gave %v: %s", err, said)
			}
			return nil
		})
		if err != nil {
			return err
		}
		serving, err := timeServer(ctx, compiler.compiler, path, job, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		rows = append(rows, append([]string{job.name, checking}, serving...))
	}
	rows.print(fmt.Sprintf("The whole process for check, and the round trip for `pipec lsp`; median of %d.", runs))
	return nil
}

func medianOf(runs int, do func() error) (string, error) {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		if err := do(); err != nil {
			return "", err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return fmt.Sprintf("%d ms", times[runs/2].Milliseconds()), nil
}

func timeServer(ctx context.Context, compiler, path string, job editedJob, runs int) (cells []string, err error) {
	cmd := exec.CommandContext(ctx, compiler, "lsp")
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, in.Close(), cmd.Wait()) }()
	answers := textproto.NewReader(bufio.NewReader(out))
	// exchange sends a message, and wants a text in the next that comes back.
	exchange := func(want, format string, args ...any) error {
		message := `{"jsonrpc": "2.0", ` + fmt.Sprintf(format, args...) + "}"
		if _, err := fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(message), message); err != nil {
			return err
		}
		header, err := answers.ReadMIMEHeader()
		if err != nil {
			return err
		}
		length, _ := strconv.Atoi(header.Get("Content-Length")) // if it is bad, the answer is empty
		answer := make([]byte, length)
		if _, err := io.ReadFull(answers.R, answer); err != nil || strings.Contains(string(answer), want) {
			return err
		}
		return fmt.Errorf("no %s in %.300s", want, answer)
	}
	text, _ := json.Marshal(job.text)
	file, diagnostics := fmt.Sprintf(`"uri": %q`, "file://"+path), `"diagnostics":[]`
	if job.mistaken {
		diagnostics = "unknown column"
	}
	if err := errors.Join(
		exchange("capabilities", `"id": 1, "method": "initialize", "params": {"capabilities": {}}`),
		exchange(diagnostics, `"method": "textDocument/didOpen", "params": {"textDocument": {%s, "version": 0, "text": %s}}`, file, text),
	); err != nil {
		return nil, err
	}
	version := 0
	edits, errEdits := medianOf(runs, func() error {
		version++
		return exchange(diagnostics, `"method": "textDocument/didChange", "params": {"textDocument": {%s, "version": %d}, "contentChanges": [{"text": %s}]}`, file, version, text)
	})
	lastStage := strings.Count(strings.TrimSpace(job.text), "\n")
	completions, errCompletions := medianOf(runs, func() error {
		return exchange(`"where"`, `"id": 2, "method": "textDocument/completion", "params": {"textDocument": {%s}, "position": {"line": %d, "character": 4}}`, file, lastStage)
	})
	return []string{edits, completions}, errors.Join(errEdits, errCompletions)
}
