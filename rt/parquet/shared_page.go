package parquet

import (
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/pipec-dev/pipec/rt/source"
)

// sharedPages holds those pages of a file that are so long that several workers
// have pieces in them. Each is decompressed, and counted against the limit, once.
type sharedPages struct {
	mu       sync.Mutex
	byOffset map[int64]*sharedPage
}

type sharedPage struct {
	among  *sharedPages
	offset int64
	users  int

	ready chan struct{} // closed once the rest is set
	owner *workspace
	data  []byte
	err   error
}

// share joins the users of the page whose header was read last, if it is a long
// one. The first decompresses it at once, while the others go on to other columns.
func (p *pages) share() {
	h := &p.header
	if h.Type != format.DataPage || h.DataPageHeader.V.NumValues <= maxPieceRows || h.UncompressedPageSize < source.ReaderMemory/2 {
		return
	}
	var first bool
	if p.shared, first = p.long.join(p.offset); first {
		p.shared.load(*p)
	}
}

func (s *sharedPages) join(offset int64) (page *sharedPage, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if page = s.byOffset[offset]; page == nil {
		page, first = &sharedPage{among: s, offset: offset, ready: make(chan struct{})}, true
		if s.byOffset == nil {
			s.byOffset = map[int64]*sharedPage{}
		}
		s.byOffset[offset] = page
	}
	page.users++
	return page, first
}

// load reads through a copy of a column's place, which therefore stays where it is.
func (page *sharedPage) load(p pages) {
	defer close(page.ready)
	counted := func() *workspace { return &workspace{reserve: p.reserve, held: source.ReaderMemory} }
	brief := counted()
	defer brief.release()
	page.owner, p.workspace, p.window, p.ahead = counted(), brief, nil, nil
	var stored []byte
	if stored, page.err = p.take(); page.err == nil {
		p.workspace = page.owner
		page.err = p.expandInto(&page.data, stored, int(p.header.UncompressedPageSize))
	}
}

// takeShared passes over the shared page, and returns it decompressed.
func (p *pages) takeShared() ([]byte, error) {
	p.skip()
	<-p.shared.ready
	return p.shared.data, p.shared.err
}

// unshare leaves the shared page, if there is one.
func (p *pages) unshare() {
	page := p.shared
	if p.shared = nil; page == nil {
		return
	}
	page.among.mu.Lock()
	defer page.among.mu.Unlock()
	if page.users--; page.users == 0 {
		delete(page.among.byOffset, page.offset)
		page.owner.release()
	}
}
