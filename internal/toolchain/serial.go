//go:build pipec_serial

package toolchain

// The benchmark builds such a pipec for jobs that time their serial parts.
func init() { ownTags = append(ownTags, "pipec_serial") }
