package gz

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

// sample mixes skewed literals, which get long codes, with matches at every distance.
func sample(random *rand.Rand, size int) []byte {
	text, spread := []byte{0}, 1+random.Float64()*40
	for len(text) < size {
		if random.IntN(8) > 0 {
			text = append(text, byte(random.ExpFloat64()*spread))
			continue
		}
		distance := 1 + random.IntN(min(len(text), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			text = append(text, text[len(text)-distance])
		}
	}
	return text[:size]
}

func pack(text []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	if level%2 == 0 {
		w.Name, w.Comment, w.Extra = "name", "comment", []byte("\x00extra")
	}
	_, _ = w.Write(text[:len(text)/2])
	_ = w.Flush()
	_, _ = w.Write(text[len(text)/2:])
	_ = w.Close()
	return packed.Bytes()
}

func (r *reader) all(from io.Reader) ([]byte, error) {
	_ = r.Reset(from)
	return io.ReadAll(r)
}

func TestReadsWhatOthersWrite(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 2)), new(reader)
	for round := range 120 {
		var packed, want []byte
		for range 1 + random.IntN(3) {
			text := sample(random, random.IntN(1<<random.IntN(21)))
			packed, want = append(packed, pack(text, round%12-2)...), append(want, text...)
		}
		whole := func(r io.Reader) io.Reader { return r }
		wrap := []func(io.Reader) io.Reader{whole, iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader, whole}[round%5]
		if got, err := r.all(wrap(bytes.NewReader(packed))); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("round %d gave %d bytes and %v, want %d", round, len(got), err, len(want))
		}
	}
}

func TestDamageShows(t *testing.T) {
	random, r := rand.New(rand.NewPCG(3, 4)), new(reader)
	for level, size := range map[int]int{gzip.NoCompression: 100, gzip.BestSpeed: 20, gzip.BestCompression: 5000} {
		text := sample(random, size)
		packed := pack(text, level)
		for at := 1; at < len(packed); at++ {
			if got, err := r.all(bytes.NewReader(packed[:at])); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(text, got) {
				t.Fatalf("level %d cut at %d gave %d bytes and %v", level, at, len(got), err)
			}
			for bit := range 8 {
				packed[at] ^= 1 << bit
				if got, err := r.all(bytes.NewReader(packed)); err == nil && !bytes.Equal(got, text) {
					t.Fatalf("level %d: a change to byte %d went unseen", level, at)
				}
				packed[at] ^= 1 << bit
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	for level := range 3 {
		f.Add(pack(sample(rand.New(rand.NewPCG(5, 6)), 300), level))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := new(reader).all(bytes.NewReader(packed))
		if other, otherErr := gzip.NewReader(bytes.NewReader(packed)); otherErr == nil {
			if want, otherErr := io.ReadAll(other); otherErr == nil && (err != nil || !bytes.Equal(got, want)) {
				t.Errorf("got %q and %v, want %q", got, err, want)
			}
		}
	})
}
