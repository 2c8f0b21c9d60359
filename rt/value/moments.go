package value

import "math"

// Spread is a running mean and sum of squared deviations, which unlike a sum of
// squares loses nothing on values that are far from zero. It is four words,
// without pointers; the zero value has seen nothing.
type Spread struct {
	count, mean, squares float64
	wild                 float64 // zero while every value is finite, then NaN
}

// Add takes a value.
func (s *Spread) Add(v float64) {
	s.count++
	s.wild += v * 0
	delta := v - s.mean
	s.mean += delta / s.count
	s.squares += float64(delta * (v - s.mean))
}

// Merge takes the values of another.
func (s *Spread) Merge(other Spread) {
	if other.count == 0 {
		return
	}
	delta, share := other.mean-s.mean, other.count/(s.count+other.count)
	s.squares += other.squares + float64(s.count*share*delta*delta)
	s.mean += float64(delta * share)
	s.count += other.count
	s.wild += other.wild
}

// Few reports whether there are under two values, which have no deviation.
func (s *Spread) Few() bool { return s.count < 2 }

// Deviation is the standard deviation of a sample. It fails if the squares of
// finite values overflow.
func (s *Spread) Deviation() (float64, bool) {
	return math.Sqrt(s.squares / (s.count - 1)), s.fits()
}

func (s *Spread) fits() bool { return inRange(s.squares, s.wild, 0) }

// Covariation is to pairs what Spread is to values. It is nine words.
type Covariation struct {
	x, y     Spread
	products float64
}

// Add takes a pair.
func (c *Covariation) Add(x, y float64) {
	delta := x - c.x.mean
	c.x.Add(x)
	c.y.Add(y)
	c.products += float64(delta * (y - c.y.mean))
}

// Merge takes the pairs of another.
func (c *Covariation) Merge(other Covariation) {
	if other.x.count == 0 {
		return
	}
	weight := c.x.count * other.x.count / (c.x.count + other.x.count)
	c.products += other.products + float64(weight*(other.x.mean-c.x.mean)*(other.y.mean-c.y.mean))
	c.x.Merge(other.x)
	c.y.Merge(other.y)
}

// Few reports whether there are no pairs.
func (c *Covariation) Few() bool { return c.x.count == 0 }

// Correlation is Pearson's coefficient. It is NaN if either value is constant,
// and fails as Deviation does.
func (c *Covariation) Correlation() (float64, bool) {
	return min(max(c.products/(math.Sqrt(c.x.squares)*math.Sqrt(c.y.squares)), -1), 1), c.x.fits() && c.y.fits()
}

// Midpoint is halfway between two floats, without overflow.
func Midpoint(a, b float64) float64 {
	if sum := a + b; !math.IsInf(sum, 0) {
		return sum / 2
	}
	return a/2 + b/2
}
