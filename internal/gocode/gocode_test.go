package gocode

import (
	"go/types"
	"os"
	"testing"
	"testing/fstest"
)

func TestPureComesFromDocComments(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod": {Data: []byte("module example.com/shop\n\ngo 1.26\n")},
		"shop.go": {Data: []byte(`package shop

// Marked has the line.
//
//pipec:pure
func Marked() {}

// Mentioned only speaks of //pipec:pure
func Mentioned() {}

//pipec:pure

func Detached() {}

type T struct{}

//pipec:pure
func (T) Namesake() {}

func Namesake() {}
`)},
		"tax/tax.go": {Data: []byte("package tax\n\n//pipec:pure\nfunc Rate() {}\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOWORK", "off")
	own, err := LoadOwn(dir, nil, []string{"example.com/shop/tax"})
	if err != nil || own.ImportError != nil {
		t.Fatal(err, own)
	}
	for name, want := range map[string]bool{"Marked": true, "Mentioned": false, "Detached": false, "Namesake": false} {
		if got := own.Pure(own.Package.Scope().Lookup(name).(*types.Func)); got != want {
			t.Errorf("%s: pure is %v", name, got)
		}
	}
	if !own.Pure(own.Imports["example.com/shop/tax"].Scope().Lookup("Rate").(*types.Func)) {
		t.Error("an imported function's line is missed")
	}
}
