package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/ir"
)

// Flags is what the compiler needs from a job's command line. The job itself
// reads the same words again, and judges their values.
type Flags struct {
	Params               map[string]string // by the param's own name
	Quiet, NoCheckpoints bool
}

// takesValue lists the flags that rt/job gives every job.
var takesValue = map[string]bool{
	"workers": true, "memory": true, "tmp": true, "cpu-profile": true, "heap-profile": true,
	"compress-spill": false, "fresh": false, "resume": false, "no-checkpoints": false,
	"stats": false, "quiet": false, "help": false, "h": false,
}

// ParseFlags reads job flags, so that a wrong one is refused before a build.
func (j *Job) ParseFlags(args []string) (Flags, error) {
	flags := Flags{Params: map[string]string{}}
	for len(args) > 0 {
		flag, value, hasValue := strings.Cut(args[0], "=")
		name := strings.TrimPrefix(strings.TrimPrefix(flag, "-"), "-")
		if name == flag || name == "" {
			return Flags{}, fmt.Errorf("unexpected argument %q: write --name value, or --name=false to turn a flag off", args[0])
		}
		args = args[1:]

		needsValue, known := takesValue[name]
		param := j.param(name)
		if param != nil {
			needsValue = param.Type.Kind != ir.Bool
		} else if !known {
			return Flags{}, fmt.Errorf("unknown flag %s: %s", flag, j.describeParams())
		}
		switch {
		case hasValue:
		case !needsValue:
			value = "true"
		case len(args) == 0:
			return Flags{}, fmt.Errorf("flag %s needs a value", flag)
		default:
			value, args = args[0], args[1:]
		}

		switch {
		case param != nil:
			flags.Params[param.Name] = value
		case name == "quiet":
			flags.Quiet, _ = strconv.ParseBool(value)
		case name == "no-checkpoints":
			flags.NoCheckpoints, _ = strconv.ParseBool(value)
		}
	}
	return flags, nil
}

func (j *Job) param(flag string) *ir.Param {
	i := slices.IndexFunc(j.Plan.Params, func(p *ir.Param) bool {
		return p.Name == flag || strings.ReplaceAll(p.Name, "_", "-") == flag
	})
	if i < 0 {
		return nil
	}
	return j.Plan.Params[i]
}

func (j *Job) describeParams() string {
	if len(j.Plan.Params) == 0 {
		return j.Plan.File + " has no params"
	}
	var names []string
	for _, p := range j.Plan.Params {
		names = append(names, "--"+p.Name)
	}
	return j.Plan.File + " takes " + strings.Join(names, ", ")
}
