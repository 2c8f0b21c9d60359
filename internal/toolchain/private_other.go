//go:build !unix

package toolchain

// checkPrivate leaves privacy to the access list that the folder inherits.
func checkPrivate(string) error { return nil }
