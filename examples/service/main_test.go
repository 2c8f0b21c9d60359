package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func TestBestSellers(t *testing.T) {
	sample, err := os.ReadFile("sales.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		query, body string
		status      int
		want        string
	}{
		{"?at_least=3", string(sample), http.StatusOK,
			`[{"product":"green tea","units":6,"cents":8400},{"product":"olive oil","units":3,"cents":5670}]`},
		{"", "", http.StatusOK, "[]"},
		{"", `{"product": "honey", "units": 0}`, http.StatusBadRequest, "best_sellers.pipe:10:"},
		{"", `{"product": 7}`, http.StatusBadRequest, "cannot read a sale"},
		{"?at_least=many", "", http.StatusBadRequest, "whole number"},
	} {
		got := httptest.NewRecorder()
		routes().ServeHTTP(got, httptest.NewRequest(http.MethodPost, "/best-sellers"+test.query, strings.NewReader(test.body)))
		if got.Code != test.status || !strings.Contains(got.Body.String(), test.want) {
			t.Errorf("%q, %q: got %d %s, want %d %s", test.query, test.body, got.Code, got.Body, test.status, test.want)
		}
	}
}
