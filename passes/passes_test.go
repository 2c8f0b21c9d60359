package passes_test

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

func TestOnlyOptionalPassesCanBeDisabled(t *testing.T) {
	const job = sources + "a | join b on k == j | write log()"
	for _, name := range []string{"positions", "nonsense"} {
		if err := passes.Run(checked(t, job), passes.Options{Disable: []string{name}}); err == nil {
			t.Errorf("%s was disabled", name)
		}
	}
	var ran []string
	plan := optimised(t, job, passes.Options{
		Disable: passes.Optional(),
		After:   func(pass string, _ *ir.Plan) { ran = append(ran, pass) },
	})
	if want := []string{"positions", "join-defaults"}; !slices.Equal(ran, want) {
		t.Errorf("ran %q, want %q", ran, want)
	}
	if join := nodesOf[*ir.Join](plan)[0]; join.Build != ir.RightSide || join.Strategy != ir.HashStrategy {
		t.Errorf("the join builds %q with strategy %q", join.Build, join.Strategy)
	}
}
