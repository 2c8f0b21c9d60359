package ir_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/ir"
)

func TestVerifyFindsBrokenPlans(t *testing.T) {
	const pipeline = "a | join b on n == j | where k > 1 | sort by s"
	if plan, _ := planOf(t, pipeline); ir.Verify(plan) != nil {
		t.Fatal(ir.Verify(plan))
	}
	for want, damage := range map[string]func(*ir.Plan){
		"is not in the input": func(p *ir.Plan) { last[*ir.Scan](p).Fields = nil },
		"is read as int but is int?": func(p *ir.Plan) {
			last[*ir.Join](p).Kind = ir.Right
		},
		"not a bool":      func(p *ir.Plan) { last[*ir.Filter](p).Cond = last[*ir.Sort](p).Keys[0].Value },
		"keys or a limit": func(p *ir.Plan) { last[*ir.Sort](p).Keys = nil },
		"on both sides":   func(p *ir.Plan) { last[*ir.Join](p).Right = last[*ir.Join](p).Left },
		"keep order":      func(p *ir.Plan) { last[*ir.Join](p).KeepOrder = true },
		"scanned twice":   func(p *ir.Plan) { last[*ir.Scan](p).Source = p.Nodes()[0].(*ir.Scan).Source },
		"its own rows":    func(p *ir.Plan) { last[*ir.Filter](p).Input = last[*ir.Sort](p) },
		"is a root":       func(p *ir.Plan) { p.Roots = append(p.Roots, last[*ir.Sort](p)) },
	} {
		plan, _ := planOf(t, pipeline)
		damage(plan)
		if err := ir.Verify(plan); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
