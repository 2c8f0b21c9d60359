package csv

import "github.com/pipec-dev/pipec/rt/csv/internal/scan"

// ValidUTF8 is utf8.Valid with this package's vector code, for other readers.
func ValidUTF8(text []byte) bool { return scan.ValidUTF8(text) }
