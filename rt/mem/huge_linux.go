package mem

import "golang.org/x/sys/unix"

// adviseHuge spares 511 of every 512 page faults, where the kernel allows.
func adviseHuge(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }

// discard frees a block's pages. Unlike unmapping, several threads can do it at once.
func discard(block []byte) { _ = unix.Madvise(block, unix.MADV_DONTNEED) }
