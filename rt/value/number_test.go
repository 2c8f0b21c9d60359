package value

import (
	"cmp"
	"math"
	"math/big"
	"testing"
)

func TestIntArithmetic(t *testing.T) {
	r := seeded()
	for _, op := range []struct {
		name    string
		checked func(a, b int64) (int64, bool)
		exact   func(z, a, b *big.Int) *big.Int
	}{
		{"+", AddInt, (*big.Int).Add}, {"-", SubInt, (*big.Int).Sub}, {"*", MulInt, (*big.Int).Mul},
		{"div", DivInt, (*big.Int).Quo}, {"%", RemInt, (*big.Int).Rem},
	} {
		for i := range trials {
			a, b := anyInt(r), anyInt(r)
			if i == 0 {
				a, b = math.MinInt64, -1
			}
			want, wantOK := new(big.Int), b != 0 || op.name != "div" && op.name != "%"
			wantOK = wantOK && op.exact(want, big.NewInt(a), big.NewInt(b)).IsInt64()
			if got, ok := op.checked(a, b); ok != wantOK || ok && got != want.Int64() {
				t.Fatalf("%d %s %d = %d, %v", a, op.name, b, got, ok)
			}
		}
	}
}

func TestFloatOrderAndOverflow(t *testing.T) {
	floats := []float64{math.Inf(-1), -math.MaxFloat64, -1, math.Copysign(0, -1), 0, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN(), -math.NaN()}
	ranks := []int{0, 1, 2, 3, 3, 4, 5, 6, 7, 7}
	for i, a := range floats {
		for j, b := range floats {
			order := cmp.Compare(ranks[i], ranks[j])
			if FloatLess(a, b) != (order < 0) || FloatEqual(a, b) != (order == 0) || (FloatKey(a) == FloatKey(b)) != (order == 0) {
				t.Errorf("%v and %v are misordered", a, b)
			}
			for name, op := range map[string]func(a, b float64) (float64, bool){"+": AddFloat, "-": SubFloat, "*": MulFloat, "/": DivFloat} {
				got, ok := op(a, b)
				if fails := name == "/" && b == 0 || math.IsInf(got, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0); ok == fails {
					t.Errorf("%v %s %v = %v, %v", a, name, b, got, ok)
				}
			}
		}
	}
}

func TestFloatToInt(t *testing.T) {
	for f, want := range map[float64]int64{2.5: 2, 3.5: 4, -2.5: -2, 0.6: 1, -0x1p63: math.MinInt64} {
		if got, ok := FloatToInt(f); !ok || got != want {
			t.Errorf("FloatToInt(%v) = %d, %v", f, got, ok)
		}
	}
	for _, f := range []float64{0x1p63, math.NaN(), math.Inf(-1)} {
		if _, ok := FloatToInt(f); ok {
			t.Errorf("%v is an int", f)
		}
	}
}
