package rt_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/rt"
)

func TestDate(t *testing.T) {
	first, unset := rt.NewDate(1, time.January, 1), rt.Date{}
	if first.IsZero() || rt.UnixDate(0).IsZero() || !unset.Before(first) || !unset.AddDays(1).IsZero() {
		t.Error("a real day is confused with the unset one")
	}
	late := time.Date(1969, time.December, 31, 23, 0, 0, 0, time.FixedZone("west", -5*3600))
	if day := rt.DateOf(late); day.UnixDays() != -1 || day.String() != "1969-12-31" || day.Compare(day.AddDays(1)) != -1 {
		t.Errorf("got %v", day)
	}
	if _, err := rt.ParseDate("2023-02-29"); err == nil {
		t.Error("a day that does not exist is accepted")
	}
}

func TestParseDecimal(t *testing.T) {
	nines := strings.Repeat("9", 38)
	for text, want := range map[string]string{
		"-19.90": "-19.90", "1.5e3": "1500", "15E-3": "0.015", nines: nines, "0." + nines: "0." + nines,
		nines + "9": "", "1e-39": "", "": "", "1,5": "", "1e99999999999999999999": "",
	} {
		if d, err := rt.ParseDecimal(text); (err != nil) != (want == "") || err == nil && d.String() != want {
			t.Errorf("%q gives %v, %v", text, d, err)
		}
	}
}

func TestDecimalsCompareAcrossScales(t *testing.T) {
	huge, _ := rt.ParseDecimal(strings.Repeat("9", 38))
	ascending := []rt.Decimal{rt.NewDecimal(-2, 0), rt.NewDecimal(-15, 1), {}, rt.NewDecimal(1, 38), rt.NewDecimal(150, 2), huge}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := a.Compare(b); got != min(max(i-j, -1), 1) {
				t.Errorf("%v compares with %v as %d", a, b, got)
			}
		}
	}
	if rounded, ok := rt.NewDecimal(-125, 2).Round(1); !ok || !rounded.Equal(rt.NewDecimal(-1300, 3)) {
		t.Errorf("got %v", rounded)
	}
	if _, ok := huge.Round(1); ok {
		t.Error("39 digits are accepted")
	}
}

func TestJSON(t *testing.T) {
	var v struct {
		Days    []rt.Date
		Amounts []rt.Decimal
	}
	if err := json.Unmarshal([]byte(`{"Days": ["2024-02-29", null], "Amounts": [0.10, "-7", null]}`), &v); err != nil {
		t.Fatal(err)
	}
	if text, err := json.Marshal(v); string(text) != `{"Days":["2024-02-29",null],"Amounts":["0.10","-7","0"]}` {
		t.Errorf("got %s, %v", text, err)
	}
	for _, bad := range []string{`{"Days": ["soon"]}`, `{"Amounts": [true]}`} {
		if json.Unmarshal([]byte(bad), &v) == nil {
			t.Errorf("%s is accepted", bad)
		}
	}
}
