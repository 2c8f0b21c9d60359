//go:build purego

package toolchain

// ownTags pass from pipec to its jobs, so that one built without assembly builds them without it.
var ownTags = []string{"purego"}
