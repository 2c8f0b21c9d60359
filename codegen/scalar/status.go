package scalar

// OK returns the name of the function's variable for a call's second result,
// which must be read as soon as it is set.
func (b *Block) OK() string { return b.names.shared("ok") }
