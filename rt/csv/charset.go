package csv

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const byteOrderMark = "\ufeff"

// charset is a value of the encoding option.
type charset struct {
	encoding encoding.Encoding // nil for UTF-8
	marked   bool              // output starts with a byte-order mark
}

// findCharset does without x/text's indexes, which link every CJK table.
func findCharset(name string) (charset, error) {
	key := charsetKey(name)
	switch key {
	case "", "utf8":
		return charset{}, nil
	case "utf8bom", "utf8sig":
		return charset{marked: true}, nil
	case "utf16", "utf16le":
		return charset{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), key == "utf16"}, nil
	case "utf16be":
		return charset{encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}, nil
	case "latin1":
		return charset{encoding: charmap.ISO8859_1}, nil
	case "latin2":
		return charset{encoding: charmap.ISO8859_2}, nil
	case "latin9":
		return charset{encoding: charmap.ISO8859_15}, nil
	case "macroman":
		return charset{encoding: charmap.Macintosh}, nil
	}
	for _, known := range charmap.All {
		if charsetKey(fmt.Sprint(known)) == key {
			return charset{encoding: known}, nil
		}
	}
	return charset{}, fmt.Errorf(`encoding: %q is not supported; use "utf-8", "utf-16" or a one-byte encoding such as "windows-1252"`, name)
}

// charsetKey makes "Windows 1252", "windows-1252" and "cp1252" the same.
func charsetKey(name string) string {
	key := strings.ToLower(name)
	for _, filler := range []string{" ", "-", "_", "codepage", "windows", "ibm", "cp"} {
		if shorter := strings.ReplaceAll(key, filler, ""); shorter != "" {
			key = shorter
		}
	}
	return key
}
