package mem

// Budget is memory that several runs share.
type Budget struct{}
