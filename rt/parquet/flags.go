package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// flags holds 1 or 0 for each of some rows. Listing rows by way of them is
// quicker than in one loop, where the place of each store waits for a test.
type flags [BatchRows]uint8

func (f *flags) count(rows int) int { return bytes.Count(f[:rows], []byte{1}) }

// choose lists, in into, those of the rows whose places are flagged. They may lie in into.
func (f *flags) choose(into *[BatchRows]Row, rows []Row) []Row {
	const wordRows = 64
	clear(f[len(rows):min(len(rows)+wordRows, BatchRows)])
	var chosen Row
	for first := 0; first < len(rows); first += wordRows {
		for set := packFlags((*[wordRows]uint8)(f[first:])); set != 0; set &= set - 1 {
			into[chosen.Index()] = rows[first+bits.TrailingZeros64(set)]
			chosen++
		}
	}
	return into[:chosen]
}

func packFlags(f *[64]uint8) uint64 {
	eight := func(b []byte) uint64 { return binary.LittleEndian.Uint64(b) * 0x0102040810204080 >> 56 }
	return eight(f[0:]) | eight(f[8:])<<8 | eight(f[16:])<<16 | eight(f[24:])<<24 |
		eight(f[32:])<<32 | eight(f[40:])<<40 | eight(f[48:])<<48 | eight(f[56:])<<56
}
