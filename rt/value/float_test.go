package value

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestScaledAgreesWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 100_000 {
		v, exponent := r.Uint64()>>r.IntN(65), r.IntN(55)-27
		if i%3 == 0 { // at or next to a tie
			exponent = -r.IntN(4)
			v = (r.Uint64()>>11|1<<53|1)*pow5[-exponent] + r.Uint64N(3) - 1
		}
		want, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", v, exponent), 64)
		if got, ok := ParseFloat(fmt.Sprintf("-%de%d", v, exponent)); !ok || math.Float64bits(-got) != math.Float64bits(want) {
			t.Fatalf("ParseFloat(-%de%d) = %v, %t", v, exponent, got, ok)
		}
		if got, ok := Scaled(v, exponent); !ok || got != want {
			t.Fatalf("Scaled(%d, %d) = %v, %t; want %v", v, exponent, got, ok, want)
		}
	}
}

func TestPlainFloatsAgreeWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		few := r.IntN(53) // fewer bits make ties, and powers of two
		binary := math.Ldexp(float64(r.Uint64()>>12>>few<<few|1<<52), r.IntN(71)-72)
		decimal := float64(r.Int64()>>r.IntN(63)) / pow10Float[r.IntN(23)]
		for _, f := range []float64{binary, -decimal, math.Nextafter(decimal, 0)} {
			if size := math.Abs(f); size < 1e-6 || size >= 1e21 {
				continue
			}
			if got, want := string(AppendFloat(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
