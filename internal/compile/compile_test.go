package compile

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipec-dev/pipec/passes"
)

const withParams = `
param in_dir string = "."
param least int = 0
param odd bool = false
source numbers = csv("${in_dir}/numbers.csv") { n int, unused string }
numbers | where n >= least or odd | select n | write csv("-")
`

func checked(t *testing.T, name, text string) *Job {
	t.Helper()
	job, err := Text(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestParseFlags(t *testing.T) {
	type params = map[string]string
	job := checked(t, "job.pipe", withParams)
	for line, want := range map[string]Flags{
		"":                                    {Params: params{}},
		"--in_dir a --least=-1":               {Params: params{"in_dir": "a", "least": "-1"}},
		"--in-dir=a=b --least -1":             {Params: params{"in_dir": "a=b", "least": "-1"}},
		"--in-dir= --least 1 --least 2":       {Params: params{"in_dir": "", "least": "2"}},
		"--in-dir --quiet":                    {Params: params{"in_dir": "--quiet"}},
		"--odd --quiet":                       {Params: params{"odd": "true"}, Quiet: true},
		"--odd=false --quiet=false":           {Params: params{"odd": "false"}},
		"--fresh --resume --no-checkpoints":   {Params: params{}, NoCheckpoints: true},
		"-least 3 -h":                         {Params: params{"least": "3"}},
		"--tmp --odd --stats --memory=1GiB":   {Params: params{}},
		"--workers 2 --help --in-dir - --odd": {Params: params{"in_dir": "-", "odd": "true"}},
	} {
		got, err := job.ParseFlags(strings.Fields(line))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: error %v (-want +got):\n%s", line, err, diff)
		}
	}
	for line, want := range map[string]string{
		"--most 1":    "unknown flag --most: job.pipe takes --in_dir, --least, --odd",
		"--least":     "flag --least needs a value",
		"--workers":   "flag --workers needs a value",
		"--odd false": `unexpected argument "false"`,
	} {
		if _, err := job.ParseFlags(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
}

func TestKey(t *testing.T) {
	key := func(name, text string, o Options) []string {
		job := checked(t, name, text)
		if err := job.Optimise(o); err != nil {
			t.Fatal(err)
		}
		return job.Program().Key
	}
	base := key("job.pipe", withParams, Options{})
	if !slices.Equal(base, key("job.pipe", withParams, Options{Params: map[string]string{"least": "7"}})) {
		t.Error("a param's value changes the key")
	}
	for change, other := range map[string][]string{
		"name":    key("other.pipe", withParams, Options{}),
		"comment": key("job.pipe", withParams+"// more\n", Options{}),
		"plan":    key("job.pipe", withParams, Options{Disable: passes.Optional()}),
	} {
		if slices.Equal(base, other) {
			t.Errorf("another %s has the same key", change)
		}
	}
}
