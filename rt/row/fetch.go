package row

import "runtime"

// SafePage is a size such that, if one byte of an aligned stretch can be read, all can.
const SafePage = 1 << 10

// Fetch brings the lines at some addresses into the cache. Its loop is short and
// waits for no load, so the processor has dozens under way at once. A Prefetch
// among other work does not achieve that where the TLB misses too.
//
//go:norace
func Fetch(addresses []Row) {
	var sum byte
	for _, address := range addresses {
		sum += *(*byte)(address.pointer(0))
	}
	runtime.KeepAlive(sum)
}

// FetchRows brings the first and the last line of each row into the cache.
//
//go:norace
func FetchRows(rows []Row) {
	Fetch(rows)
	var sum byte
	for _, r := range rows {
		sum += *(*byte)(r.pointer(r.Size() - 1))
	}
	runtime.KeepAlive(sum)
}

// Fetch brings the page into the cache, which following its rows would do a line at a time.
//
//go:norace
func (p Page) Fetch() {
	var sum byte
	for address := p.Start; address < p.End; address += CacheLine {
		sum += *(*byte)(address.pointer(0))
	}
	runtime.KeepAlive(sum)
}
