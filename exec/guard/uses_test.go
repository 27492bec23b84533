package guard

import (
	"slices"
	"testing"

	"phax.dev/phax/eval/dag"
)

func TestScriptsThatGatesRun(t *testing.T) {
	for _, c := range []struct {
		argv, want []string
	}{
		{[]string{"go", "test", "./..."}, nil},
		{[]string{"./scripts/check.sh", "src/a.go"}, []string{"web/scripts/check.sh"}},
		{[]string{"bash", "-eo", "pipefail", "ci.sh", "arg"}, []string{"web/ci.sh"}},
		{[]string{"python3.12", "-u", "tools/lint.py"}, []string{"web/tools/lint.py"}},
		{[]string{"python", "-m", "pytest", "tests/test_a.py"}, nil},
		{[]string{"node", "--test", "a.test.js"}, nil},
		{[]string{"timeout", "60", "env", "CI=1", "sh", "../t.sh"}, []string{"t.sh"}},
		{[]string{"uv", "run", "python", "t.py"}, []string{"web/t.py"}},
		{
			[]string{"sh", "-ec", "cd sub && ./a | tee log; if sh 'b c.sh'; then . ./env; fi"},
			[]string{"web/sub/a", "web/sub/b c.sh", "web/sub/env"},
		},
	} {
		got := usesOf([]dag.Gate{{Command: dag.Command{Argv: c.argv}, Dir: "web"}}).scripts
		if !slices.Equal(got, c.want) {
			t.Errorf("%q runs %q, want %q", c.argv, got, c.want)
		}
	}
}
