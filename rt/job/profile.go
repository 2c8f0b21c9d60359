package job

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
)

// profiled calls run, and writes the profiles that were asked for even if it fails.
func (s settings) profiled(run func() error) error {
	// A bad path should show now, and not after a long run.
	if err := errors.Join(saveProfile(s.cpuProfile, nil), saveProfile(s.heapProfile, nil)); err != nil {
		return err
	}
	if s.heapProfile == "" {
		runtime.MemProfileRate = 0 // linking pprof has turned sampling on
	}
	// Package pprof drops some write errors, so it writes to memory.
	var cpu, heap bytes.Buffer
	if s.cpuProfile != "" {
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	err := run()
	if s.cpuProfile != "" {
		pprof.StopCPUProfile()
	}
	if s.heapProfile != "" {
		runtime.GC() // the profile is that of the last collection
		err = errors.Join(err, pprof.WriteHeapProfile(&heap))
	}
	return errors.Join(err, saveProfile(s.cpuProfile, cpu.Bytes()), saveProfile(s.heapProfile, heap.Bytes()))
}

func saveProfile(path string, profile []byte) error {
	if path == "" {
		return nil
	}
	if err := os.WriteFile(path, profile, 0o666); err != nil {
		return fmt.Errorf("cannot write the profile %s: %w", path, errors.Unwrap(err))
	}
	return nil
}
