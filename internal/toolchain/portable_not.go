//go:build !purego

package toolchain

var ownTags []string
