//go:build !amd64 || purego

package scan

// CanCopy reports whether this machine can run CopyPlain.
func CanCopy() bool { return false }

// CopyPlain has no kernel on this machine, so it never vouches for a copy.
func CopyPlain(*byte, string, *Needles) bool { return false }

func fastest(text []byte, from int, separator byte, offsets []uint32) totals {
	return scanWords(text, from, separator, offsets)
}
