package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/ir"
)

// Flags is what the compiler needs from a job's command line. The job itself
// reads the same words again, and judges their values.
type Flags struct {
	Params map[string]string // by the param's own name
	Quiet  bool
}

// takesValue lists the flags that every job has.
var takesValue = map[string]bool{
	"workers": true, "memory": true, "tmp": true,
	"stats": false, "quiet": false, "help": false,
}

// ParseFlags reads job flags. With an error, it returns those before the fault.
func (j *Job) ParseFlags(args []string) (Flags, error) {
	flags := Flags{Params: map[string]string{}}
	for len(args) > 0 {
		flag, value, hasValue := strings.Cut(args[0], "=")
		name, isFlag := strings.CutPrefix(flag, "--")
		if !isFlag {
			return flags, fmt.Errorf("unexpected argument %q: job flags are written --name value", args[0])
		}
		args = args[1:]

		needsValue, known := takesValue[name]
		param := j.param(name)
		if param != nil {
			needsValue = param.Type.Kind != ir.Bool
		} else if !known {
			return flags, fmt.Errorf("unknown flag %s: %s", flag, j.describeParams())
		}
		switch {
		case hasValue:
		case len(args) > 0 && (needsValue || param != nil && !strings.HasPrefix(args[0], "-")):
			value, args = args[0], args[1:]
		case needsValue:
			return flags, fmt.Errorf("flag %s needs a value", flag)
		default:
			value = "true"
		}

		if param != nil {
			flags.Params[param.Name] = value
		} else if name == "quiet" {
			flags.Quiet = value != "false"
		}
	}
	return flags, nil
}

func (j *Job) param(flag string) *ir.Param {
	i := slices.IndexFunc(j.Plan.Params, func(p *ir.Param) bool {
		return p.Name == flag || p.Name == strings.ReplaceAll(flag, "-", "_")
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
