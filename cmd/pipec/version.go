package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker, as .goreleaser.yaml tells it to.
var release string

type versionCommand struct{}

func (versionCommand) Run() error {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	_, err := fmt.Printf("pipec %s %s %s/%s\n", cmp.Or(release, version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
