package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/source"
)

// scratch makes a repository of the given files, with the user's folder at home/.
func scratch(t testing.TB, files map[string]string) string {
	root := resolve(t.TempDir())
	t.Setenv("PHAX_HOME", filepath.Join(root, "home"))
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func compileIn(root, name string) (*Project, *dag.Plan, error) {
	p, err := Open(root, Overrides{})
	if err != nil {
		return nil, nil, err
	}
	plan, _, err := p.Plan(filepath.Join(root, name), nil)
	return p, plan, err
}

const onePhase = "name: \"x\"\nphases: a: prompt: \"x\"\n"

func TestGateChoice(t *testing.T) {
	const two = `gateProfiles: {fast: [{command: "fast"}], full: [{command: "full"}]}`
	const web = `workspaces: [{path: "./web/", gateProfiles: any: [{command: "w"}]}]`
	const only = `gateProfiles: ci: [{command: "ci"}]`
	for _, test := range []struct{ name, project, user, plan, want string }{
		{"none", "", "", "", ""},
		{"the only one", only, "", "", "ci"},
		{"default", only + "\n" + `gateProfiles: default: [{command: "d"}]`, "", "", "d"},
		{"the plan's", two, "", `gateProfile: "full"`, "full"},
		{"ambiguous", two, "", "", "name one in the plan's gateProfile"},
		{"mistyped", two, "", `gateProfile: "ful"`, `did you mean "full"`},
		{"a user adds", only, `gateProfiles: ci: [{command: "mine"}, {command: "ci"}]`, "", "ci mine"},
		{"a user cannot empty", only, `gateProfiles: ci: []`, "", "ci"},
		{"a user cannot outrank", only, `gateProfiles: default: [{command: "mine"}]`, "", "ci mine"},
		{"a user cannot confuse", only, `gateProfiles: other: []`, "", "ci"},
		{"a workspace", only + "\n" + web, "workspaces: []", "", "ci web:w"},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := scratch(t, map[string]string{
				"phax.cue":        test.project,
				"home/config.cue": test.user,
				"p.cue":           onePhase + test.plan,
			})
			_, plan, err := compileIn(root, "p.cue")
			if err != nil {
				if test.want == "" || !strings.Contains(err.Error(), test.want) {
					t.Fatal(err)
				}
				return
			}
			var got []string
			for _, gate := range plan.Gates {
				got = append(got, strings.TrimPrefix(gate.Dir+":"+gate.Command.String(), ":"))
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("gates are %v, want %s", got, test.want)
			}
		})
	}
}

func TestSavedFormsAreTheSame(t *testing.T) {
	files := map[string]string{
		"phax.cue": "import \"project.local/lib\"\njobs: lib.jobs\n" +
			"gateProfiles: default: [{command: \"\"\"\n\tgo vet\n\t\"\"\"}]\n",
		"lib/l.cue": "package lib\njobs: 7\n",
		"p.cue": "name: \"x\"\ncontext: \"\"\"\n\ta\n\tb\n\t\"\"\"\nphases: a: prompt: _ @embed(file=a.md)\n" +
			"_a: _ @embed(glob=*.md)\nphases: b: prompt: \"Do \\(_a[\"a.md\"])\"\n",
		"a.md": "one\ntwo\n",
	}
	p, want, err := compileIn(scratch(t, files), "p.cue")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(want.Sources, []string{"p.cue", "a.md"}) || !slices.Contains(p.Config.Protect, "lib/l.cue") {
		t.Errorf("sources are %v, and protect is %v", want.Sources, p.Config.Protect)
	}
	for name, text := range files {
		files[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	p, got, err := compileIn(scratch(t, files), "p.cue")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" || p.Config.Jobs != 7 {
		t.Errorf("jobs is %d; %s", p.Config.Jobs, diff)
	}
}

func TestLimits(t *testing.T) {
	big := strings.Repeat(" ", source.MaxSize+1)
	root := scratch(t, map[string]string{
		"big.cue": big, "big.md": big,
		"embed.cue": "name: \"x\"\nphases: a: prompt: _ @embed(file=big.md)",
		"many.cue":  "import \"list\"\nname: \"x\"\nfor i in list.Range(0, 10001, 1) {phases: \"p\\(i)\": {}}",
	})
	for _, name := range []string{"big.cue", "big.md", "embed.cue", "many.cue"} {
		if _, _, err := compileIn(root, name); err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEveryPhaseOfALargePlanIsJudged(t *testing.T) {
	const large = `import "list"
		name: "x"
		for i in list.Range(0, 250, 1) {phases: "p\(i)": {prompt: "x", gates: [{command: "g"}]}}
		`
	root := scratch(t, map[string]string{"good.cue": large, "bad.cue": large + `phases: p249: run: "true"`})
	_, plan, err := compileIn(root, "good.cue")
	if err != nil {
		t.Fatal(err)
	}
	last := plan.Phases[249]
	if len(plan.Phases) != 250 || last.Model != "sonnet" || last.Gates[0].Firing != dag.EveryPhase {
		t.Errorf("the last of %d phases is %+v", len(plan.Phases), last)
	}
	if _, _, err := compileIn(root, "bad.cue"); err == nil || !strings.Contains(err.Error(), "p249 has both") {
		t.Errorf("the error is %v", err)
	}
}

func TestHomeSurvivesBrokenConfig(t *testing.T) {
	root := scratch(t, map[string]string{
		"phax.json":      `{"state": {"root": "state"}, "jobs": "many"}`,
		"phax.local.cue": "state: {",
	})
	if got := Home(root); got != filepath.Join(root, "home") {
		t.Errorf("with PHAX_HOME, home is %s", got)
	}
	t.Setenv("PHAX_HOME", "")
	t.Setenv("HOME", root)
	if got := Home(root); got != filepath.Join(root, "state") {
		t.Errorf("home is %s", got)
	}
}

func TestExamplesAndPresets(t *testing.T) {
	scratch(t, nil)
	for _, name := range []string{"plans/units.cue", "plans/units-agent.cue"} {
		if _, plan, err := compileIn("../cue/examples/_demo", name); err != nil || len(plan.Gates) == 0 {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, preset := range source.Values("presets/presets.cue").Keys() {
		config := fmt.Sprintf("import \"phax.dev/presets\"\ncommands: presets.%s.commands\n"+
			"gateProfiles: default: presets.%[1]s.gates", preset)
		root := scratch(t, map[string]string{"phax.cue": config, "p.cue": onePhase})
		if _, plan, err := compileIn(root, "p.cue"); err != nil || len(plan.Gates) == 0 {
			t.Errorf("%s: %v", preset, err)
		}
	}
}

func TestSplitCommand(t *testing.T) {
	got, err := splitCommand(`CI=1 A="b c" go te\ st 'x && y' "q\"\n" {a,b} *.go ''`)
	want := dag.Command{
		Env:  []string{"CI=1", "A=b c"},
		Argv: []string{"go", "te st", "x && y", `q"\n`, "{a,b}", "*.go", ""},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v %s", err, diff)
	}
	// What phax prints for a command reads back as that command.
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringMatching(`([ -~\r\né]|\r\n|\\){0,8}`)).Draw(t, "args")
		value := rapid.StringMatching(`[ -~]{0,5}`).Draw(t, "value")
		want := dag.Command{Env: []string{"A=" + value}, Argv: append([]string{"program"}, args...)}
		got, err := splitCommand(want.String())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v %s", err, diff)
		}
	})
}

func BenchmarkPlan(b *testing.B) {
	for _, phases := range []int{10, 1000, 10000} {
		var text strings.Builder
		text.WriteString("name: \"x\"\nphases: p0: prompt: \"x\"\n")
		for i := 1; i < phases; i++ {
			fmt.Fprintf(&text, "phases: p%d: {prompt: \"Step %[1]d\", needs: [\"p%d\"], "+
				"files: {create: [\"f%[1]d\"], edit: [\"all\"]}}\n", i, i-1)
		}
		b.Run(fmt.Sprint(phases), func(b *testing.B) {
			root := scratch(b, map[string]string{"p.cue": text.String()})
			for b.Loop() {
				if _, _, err := compileIn(root, "p.cue"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
