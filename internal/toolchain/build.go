package toolchain

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Program is a package main that imports the runtime.
type Program struct {
	// Key holds all that Source depends on, beyond the running executable.
	Key []string
	// Source returns the Go. It is not called when the cache has the executable.
	Source func() ([]byte, error)
	// Race builds with the race detector, which needs cgo.
	Race bool
	// Checked builds with the runtime's own checks, and lets tests steer it.
	Checked bool
}

// hostTarget overrides a target that the user has set for other work.
var hostTarget = []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "GOARM64=v8.0"}

// ExecutableSuffix returns how the names of executables end on a system.
func ExecutableSuffix(goos string) string {
	if goos == "windows" {
		return ".exe"
	}
	return ""
}

// Executable returns the path of p's executable for this machine, which it
// builds unless the cache has it. It calls building before any slow work, and
// what that returns afterwards.
func (c *Cache) Executable(p Program, building func() (done func())) (string, error) {
	entry, err := c.entry(p, hostTarget)
	if err != nil {
		return "", err
	}
	path := filepath.Join(entry, "job"+ExecutableSuffix(runtime.GOOS))
	if exists(path) {
		return path, nil
	}
	defer building()()
	defer lock(entry)()
	if exists(path) {
		return path, nil
	}
	return path, c.build(p, entry, hostTarget, func(built string) error {
		file, err := openToSync(built)
		if err == nil {
			err = publish(file, path)
		}
		// Windows will not replace a running copy, which is as good as ours.
		if err != nil && !exists(path) {
			return unusable(err)
		}
		return nil
	})
}

// Build writes p's executable to path, whole or not at all. It always asks the
// go command, so that the result follows GOOS, GOARCH and their kin, wherever
// they are set, and the Go release of the day.
func (c *Cache) Build(p Program, path string) error {
	entry, err := c.entry(p, nil)
	if err != nil {
		return err
	}
	return c.build(p, entry, nil, func(built string) error {
		if err := install(built, path); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		return nil
	})
}

// entry returns the folder that belongs to a program built for a target.
func (c *Cache) entry(p Program, target []string) (string, error) {
	self, err := ownIdentity()
	if err != nil {
		return "", fmt.Errorf("cannot read pipec's own executable: %w", err)
	}
	key := digest(slices.Concat([]string{self, fmt.Sprint(target, p.Race, p.Checked)}, p.Key)...)
	entry := filepath.Join(c.dir, "job-"+key)
	return entry, use(entry)
}

// build compiles p and hands the executable, a temporary file, to deliver.
func (c *Cache) build(p Program, entry string, target []string, deliver func(built string) error) error {
	source, err := p.Source()
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp(c.dir, "work-")
	if err != nil {
		return unusable(err)
	}
	defer func() { _ = os.RemoveAll(work) }()

	b := goBuild{main: filepath.Join(entry, "main.go"), work: work, target: target, race: p.Race, checked: p.Checked}
	if err := ensureFile(b.main, string(source), work); err != nil {
		return err
	}
	if b.module, err = c.unpackRuntime(work); err != nil {
		return err
	}
	c.trim()
	built, err := b.run()
	if err != nil {
		return err
	}
	return deliver(built)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// install copies an executable to a path that may be on another file system.
func install(built, path string) error {
	from, err := os.Open(built)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	staged := filepath.Join(filepath.Dir(path), ".pipec-"+rand.Text())
	to, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return errors.Unwrap(err) // the staged name would mean nothing to the user
	}
	defer func() { _ = os.Remove(staged) }()
	if _, err := io.Copy(to, from); err != nil {
		return errors.Join(err, to.Close())
	}
	return publish(to, path)
}

// openToSync asks for write access only where syncing needs it. On Unix, a
// process forked meanwhile would inherit that access and keep the file from
// being run.
func openToSync(path string) (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenFile(path, os.O_WRONLY, 0)
	}
	return os.Open(path)
}

// publish closes a file and renames it, once its content would outlive a
// power cut.
func publish(file *os.File, path string) error {
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
