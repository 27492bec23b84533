package load

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
)

// scratch makes a repository of the given files, with the user's folder at .phax.
func scratch(t *testing.T, files map[string]string) string {
	root := eval.Root(t.TempDir())
	t.Setenv("HOME", root)
	t.Setenv("PHAX_HOME", "")
	if err := os.Mkdir(filepath.Join(root, ".phax"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// both does a job here and in a child.
func both(t *testing.T, j job) (here, there answer) {
	t.Helper()
	here, hereErr := j.do()
	there, thereErr := inChild(t.Context(), request{j, []string{"file"}, defaultLimits})
	if err := errors.Join(hereErr, thereErr); err != nil {
		t.Fatal(err)
	}
	return here, there
}

func same[T any](t *testing.T, what string, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("%s differs in a child:\n%s", what, diff)
	}
}

func TestAChildGivesTheSameAnswers(t *testing.T) {
	root := scratch(t, map[string]string{
		"phax.cue": `import "phax.dev/presets"
			commands: presets.go.commands
			state: root: "state"
			manifests: []
			security: {agentCommands: [], passEnv: ["A"]}
			gateProfiles: ci: presets.go.gates
			workspaces: [{path: "web", gateProfiles: ci: [{command: "CI=1 npm test"}]}]`,
		".phax/config.cue":    `gateProfiles: default: [{command: "mine"}]`,
		".phax/providers.cue": `providers: own: {executable: "own", declared: {}}`,
		"plan.cue": `name: "p"
			for id in ["a", "b"] {phases: (id): {prompt: "<\(id)>", needs: [], files: edit: ["same"]}}
			phases: c: {run: ["printf", "", "\r\n"], maxFixAttempts: 0}`,
	})
	here, there := both(t, projectJob{root, eval.Overrides{Jobs: 3}})
	same(t, "the config", here.Project.Config, there.Project.Config)
	same(t, "the settings", here.Project.Settings(), there.Project.Settings())

	want, _ := both(t, planJob{here.Project, filepath.Join(root, "plan.cue"), nil})
	_, got := both(t, planJob{there.Project, filepath.Join(root, "plan.cue"), nil})
	same(t, "the plan", want.Plan, got.Plan)
	same(t, "the warnings", want.Warnings.Error(), got.Warnings.Error())
	if len(got.Plan.Gates) != 4 || len(got.Warnings) != 1 {
		t.Errorf("gates are %v, and warnings %v", got.Plan.Gates, got.Warnings)
	}

	here, there = both(t, routingJob{root})
	same(t, "the routing", here.Routing, there.Routing, cmpopts.EquateEmpty())
	_, there = both(t, homeJob{root})
	same(t, "the home", filepath.Join(root, "state"), there.Home)
}

func TestLimitsAreFindings(t *testing.T) {
	const endless = `import "list"
		_r: list.Range(0, 3000, 1)
		jobs: len([for a in _r for b in _r for c in _r if a < 0 {1}])`
	for want, tight := range map[string]limits{
		"over the limit of 1ms":    {Time: time.Millisecond, Memory: 1 << 40},
		"GB of memory to evaluate": {Time: time.Hour, Memory: 1},
	} {
		root := scratch(t, map[string]string{"phax.cue": endless})
		_, err := inChild(t.Context(), request{projectJob{Root: root}, eval.UnboundedConfig(root), tight})
		found, _ := errors.AsType[diag.List](err)
		if len(found) != 1 || filepath.Base(found[0].File) != "phax.cue" || !strings.Contains(found[0].Message, want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOnlyWhatCouldRunAwayNeedsAChild(t *testing.T) {
	for text, needsChild := range map[string]bool{
		``: false,
		"// Note.\npackage x\na: b: [1, 2.5, true, null, {\"c-d\": 'e'}]": false,
		`{"a": [{"b": "c"}]}`:            false,
		`a: "x" * 9`:                     true,
		`a: "x", b: "\(a)\(a)"`:          true,
		`a: [1], b: [a, a]`:              true,
		`a: [for x in [1] {x}]`:          true,
		`a: 1 | 2`:                       true,
		`[string]: 1`:                    true,
		`("a"): 1`:                       true,
		`import "list"`:                  true,
		`a: "x" @embed(file=a.md)`:       true,
		strings.Repeat("a: 1\n", 10_000): true,
	} {
		root := scratch(t, map[string]string{"phax.cue": text})
		if got := eval.UnboundedConfig(root); (len(got) > 0) != needsChild {
			t.Errorf("%.60q: unbounded files are %v", text, got)
		}
	}
}
