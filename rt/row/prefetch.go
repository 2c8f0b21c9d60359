//go:build (amd64 || arm64) && !purego

package row

// Prefetch starts loading the two cache lines at the given offset from each
// address, so that their misses overlap. The addresses need not be valid.
//
//go:noescape
func Prefetch(rows []Row, offset int)
