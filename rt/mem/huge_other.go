//go:build !linux

package mem

type pager struct{}

func (pager) back([]byte) {}

func discard([]byte) {}
