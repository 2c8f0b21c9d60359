package csv

import "unsafe"

// Other text formats spell values as CSV does, and parse them with this package.

// Padding is how many bytes must be readable after the text given to FieldOf.
const Padding = padding / 2

// NewParser returns a Batch without rows, whose Int, Float, Decimal, Wide, Bool,
// Date, Timestamp and Explain take values from elsewhere. It guesses nothing from
// one value to the next.
func NewParser(o Options) (*Batch, error) {
	s, err := o.compile()
	if err != nil {
		return nil, err
	}
	b := newBatch(s)
	b.adopt(guesses{mark: pointMark})
	return b, nil
}

// FieldOf makes a field of text, which may be in quotes. A byte that is no part
// of a number must follow it, and Padding bytes in all.
func FieldOf(text string, isText bool) Field {
	return Field{unsafe.StringData(text), len(text), isText}
}

// IsText reports whether the field's column is a string or bytes.
func (f Field) IsText() bool { return f.isText }

// Text returns the field as its file spells it.
func (f Field) Text() string { return f.raw() }

// Explain says why text is not a value of the column, and what would help.
func (b *Batch) Explain(column Column, text string) string { return b.explain(column, text) }

// Excerpt quotes the start of text for a message.
func Excerpt(text string) string { return excerpt(text) }

// DecodeBase64 appends the bytes that text spells, with or without its padding.
func DecodeBase64(dst []byte, text string) ([]byte, error) {
	return decodeBase64(dst, unsafe.Slice(unsafe.StringData(text), len(text)))
}
