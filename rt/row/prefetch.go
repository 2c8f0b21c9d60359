//go:build (amd64 || arm64) && !purego

package row

// Prefetch starts loading the cache lines of two addresses, which need not be
// valid. Calls should be spread among other work: a processor drops the hints
// of a burst.
func Prefetch(a, b Row)
