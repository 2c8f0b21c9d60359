//go:build !linux

package sink

import "os"

func startWriteback(*os.File, int64, int64) {}

func dropFromCache(*os.File, int64, int64) {}
