package rt

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pipec-dev/pipec/rt/value"
)

// Date is a day, without a time or a zone. Jobs take those of the years 1 to
// 9999. The zero value is no day: it is unset. Dates are comparable with ==.
type Date struct {
	// flipped is the days since 1970 with the sign bit inverted, which keeps
	// their order and puts zero before them all.
	flipped uint64
}

const (
	signBit       = 1 << 63
	secondsPerDay = 24 * 60 * 60
)

// NewDate returns a day. As with time.Date, 32 January is 1 February.
func NewDate(year int, month time.Month, day int) Date {
	return UnixDate(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// DateOf returns the day of t, in t's location.
func DateOf(t time.Time) Date { return NewDate(t.Date()) }

// UnixDate returns the day that is the given number after 1 January 1970.
func UnixDate(days int64) Date { return Date{uint64(days) ^ signBit} }

// ParseDate reads a day such as 2024-01-31.
func ParseDate(text string) (Date, error) {
	days, ok := value.ParseDate(text)
	if !ok {
		return Date{}, fmt.Errorf("%s is not a date", value.Quote(text))
	}
	return UnixDate(days), nil
}

// IsZero reports whether d is unset.
func (d Date) IsZero() bool { return d == Date{} }

// UnixDays returns the days since 1 January 1970, or math.MinInt64 if d is unset.
func (d Date) UnixDays() int64 { return int64(d.flipped ^ signBit) }

// Time returns the start of the day in UTC, or the zero Time if d is unset.
func (d Date) Time() time.Time {
	if d.IsZero() {
		return time.Time{}
	}
	return time.Unix(d.UnixDays()*secondsPerDay, 0).UTC()
}

// Date returns the year, month and day, which are all 0 if d is unset.
func (d Date) Date() (year int, month time.Month, day int) {
	if d.IsZero() {
		return 0, 0, 0
	}
	return d.Time().Date()
}

// AddDays returns the day that is n later. An unset date stays unset.
func (d Date) AddDays(n int) Date {
	if d.IsZero() {
		return d
	}
	return UnixDate(d.UnixDays() + int64(n))
}

// Compare returns -1, 0 or 1 as d is before, equal to or after other. An unset
// date is before all others.
func (d Date) Compare(other Date) int { return cmp.Compare(d.flipped, other.flipped) }

// Before reports whether d is earlier than other.
func (d Date) Before(other Date) bool { return d.flipped < other.flipped }

// After reports whether d is later than other.
func (d Date) After(other Date) bool { return d.flipped > other.flipped }

// String returns the day as 2024-01-31, or "" if d is unset.
func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Time().Format(time.DateOnly)
}

// MarshalText gives the text of String.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what MarshalText gives.
func (d *Date) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*d = Date{}
		return nil
	}
	parsed, err := ParseDate(string(text))
	if err == nil {
		*d = parsed
	}
	return err
}

// MarshalJSON gives a string, or null if d is unset.
func (d Date) MarshalJSON() ([]byte, error) {
	if d.IsZero() {
		return []byte("null"), nil
	}
	return []byte(`"` + d.String() + `"`), nil
}
