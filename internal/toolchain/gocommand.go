package toolchain

import (
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// GeneratedCodeError is the Go compiler's rejection of what pipec wrote.
type GeneratedCodeError struct {
	File   string // the generated Go, which stays in the cache
	Output string // the compiler's
}

func (e *GeneratedCodeError) Error() string {
	return fmt.Sprintf("the generated Go does not compile. This is a bug in pipec, not in your job: "+
		"please report it with the .pipe file and %s\n%s", e.File, e.Output)
}

var (
	// compileError matches a package's heading above a message with a place in
	// its source. Failed downloads have no heading, and a full disk no place.
	compileError = regexp.MustCompile(`(?m)^# .*\n.*\.(go|s):\d+`)
	goDirective  = regexp.MustCompile(`(?m)^go (\S+)`)
	goRelease    = regexp.MustCompile(`go1[0-9a-z.]*`)
)

// goBuild is one run of go build.
type goBuild struct {
	module        string   // the folder of the module that resolves imports
	main          string   // the file to build, which need not be in the module
	work          string   // a scratch folder
	target        []string // settings that override the user's
	race, checked bool
}

// run returns the path of the executable, in the scratch folder.
func (b goBuild) run() (string, error) {
	built := filepath.Join(b.work, "built")
	// With -trimpath, Go's own cache serves every copy of the runtime.
	args := []string{"build", "-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-o", built}
	if b.race {
		args = append(args, "-race")
	}
	if b.checked {
		args = append(args, "-tags=pipec_check")
	}
	output, err := b.command(append(args, b.main)...).CombinedOutput()
	if err != nil {
		return "", b.explain(err, strings.TrimSpace(string(output)))
	}
	return built, nil
}

// command shuts out the user's settings for their own projects, and keeps
// those for this machine, such as GOPROXY, GOCACHE and GOTOOLCHAIN.
func (b goBuild) command(args ...string) *exec.Cmd {
	cgo := "0"
	if b.race {
		cgo = "1"
	}
	cmd := exec.Command("go", args...)
	cmd.Dir = b.module
	cmd.Env = append(cmd.Environ(),
		"CGO_ENABLED="+cgo,
		"GO111MODULE=on",
		"GOWORK=off",
		// An empty value would let the one from "go env -w" through.
		"GOFLAGS=-mod=readonly -buildvcs=false",
		"GOTMPDIR="+b.work,
		// The compiler spends about a fifth less time when it collects less often.
		"GOGC=400",
	)
	cmd.Env = append(cmd.Env, b.target...)
	return cmd
}

// explain says whose fault a failed build is.
func (b goBuild) explain(err error, output string) error {
	needed := b.neededRelease()
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("building a job needs %s or later, and there is no go command on the PATH; "+
			"install it from https://go.dev/dl/", needed)
	}
	if found := b.foundRelease(); version.IsValid(found) && version.Compare(found, needed) < 0 {
		return fmt.Errorf("building a job needs %s or later, and the go command on the PATH is %s; "+
			"install a newer one from https://go.dev/dl/", needed, found)
	}
	if compileError.MatchString(output) {
		return &GeneratedCodeError{File: b.main, Output: output}
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("go could not build the job: %v\n%s", err, output)))
}

func (b goBuild) neededRelease() string {
	text, _ := os.ReadFile(filepath.Join(b.module, "go.mod"))
	if match := goDirective.FindSubmatch(text); match != nil {
		return "go" + string(match[1])
	}
	return "go1"
}

// foundRelease is empty if the go command will not say.
func (b goBuild) foundRelease() string {
	output, _ := b.command("version").Output()
	return string(goRelease.Find(output))
}

// TargetOS returns the system that Build builds for.
func TargetOS() string {
	cmd := exec.Command("go", "env", "GOOS")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=-mod=readonly")
	output, _ := cmd.Output() // Build reports a go command that does not work
	return strings.TrimSpace(string(output))
}
