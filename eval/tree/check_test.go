package tree_test

import (
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"pgregory.net/rapid"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
	"phax.dev/phax/schemas"
)

// Checking part by part must give the verdict that CUE gives for the whole.
func TestAgreesWithCUE(t *testing.T) {
	var text strings.Builder
	for _, name := range []string{"common.cue", "plan.cue", "config.cue"} {
		data, err := schemas.Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		text.WriteString(strings.Replace(string(data), "package schemas", "", 1))
	}
	ctx := cuecontext.New()
	all := ctx.CompileString(text.String())
	values := []string{
		`"high"`, `"10m"`, `"0s"`, `""`, `"-x"`, `"open"`, `"a\nb"`, `0`, `3`, `1.5`, `true`, `null`, `'x'`, `[]`, `["a"]`, `[1]`, `{}`, `{model: "opus"}`,
		`[{command: "a"}]`, `[{command: ["a"], firing: "never"}]`, `[{}]`, `[["a"], "b"]`, `[{path: "a"}]`,
	}
	for definition, places := range map[string][]string{
		"#Plan": {
			"name", "sourceSpec", "status", "nope", `phases: "a b"`, "phases: a", "phases: a: effort", "phases: a: timeout", "phases: a: run", "phases: a: gates",
			"phases: a: needs", "phases: a: budgetUSD", "phases: a: escalate", "phases: a: files: edit", "phases: a: commit: subject",
		},
		"#Config": {
			"jobs", "version", "workspaces", "commands: setup", "gateProfiles: x", "agent: maxWait", "publish: remote", "records: destination",
			"security: profiles: x", "security: profiles: x: network: profile", "security: passEnv",
		},
	} {
		whole := all.LookupPath(cue.ParsePath(definition))
		schema := tree.NewSchema(whole)
		for _, place := range places {
			for _, value := range values {
				file := place + ": " + value
				if definition == "#Plan" && place != "name" {
					file += "\nname: \"x\""
				}
				if definition == "#Plan" {
					file += "\nphases: z: {}"
				}
				v := ctx.CompileString(file)
				n, err := tree.FromCUE("file", v)
				if err != nil {
					t.Fatal(err)
				}
				var found diag.List
				schema.Check(n, "file", &found)
				schema.Complete(n, "file", &found)
				if err := whole.Unify(v).Validate(cue.Concrete(true)); (err != nil) != found.Failed() {
					t.Errorf("%s: %s\nCUE: %v\nphax: %v", place, value, err, found)
				}
			}
		}
	}
}

func TestSlugIsAName(t *testing.T) {
	if got := tree.Slug("Café: export (v2)!"); got != "cafe-export-v2" {
		t.Errorf("slug is %s", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		slug := tree.Slug(rapid.String().Draw(t, "title"))
		if len(slug) > 100 || strings.Trim(slug, "-") != slug || strings.Trim(slug, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			t.Errorf("slug is %q", slug)
		}
	})
}
