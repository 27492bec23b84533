package schemas_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the JSON Schemas")

// formats names the JSON Schema of each definition that describes a whole file or line.
var formats = map[string]string{
	"config":         "#Config",
	"plan":           "#Plan",
	"routing":        "#Routing",
	"providers":      "#Providers",
	"extracted-plan": "#ExtractedPlan",
	"claim":          "#Claim",
	"job":            "#JobEntry",
	"compliance":     "#Compliance",
	"code-review":    "#CodeReview",
	"notes":          "#Notes",
	"journal":        "#JournalEntry",
	"run-status":     "#RunStatus",
	"status":         "#NodeStatus",
	"security":       "#SecurityReport",
	"semantic":       "#TelemetryLine",
	"slot":           "#Slot",
	"record":         "#Record",
	"checkpoint":     "#Checkpoint",
}

// messages and answers do the same for what goes through a queue, and for what a model is asked for.
var (
	messages = map[string]string{"ticket": "#Ticket", "progress": "#Progress"}
	answers  = map[string]string{"compliance": "#ComplianceAnswer", "extraction": "#ExtractionAnswer"}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGeneratedSchemas(t *testing.T) {
	plain := plainDefinitions(t)
	ofFile := func(name, definition string) []byte { return generate(t, plain, name, definition) }
	checkFolder(t, "json", formats, ofFile)
	checkFolder(t, "messages", messages, ofFile)
	checkFolder(t, "answers", answers, func(_, definition string) []byte {
		return generateAnswer(t, plain.LookupPath(cue.ParsePath(definition)))
	})
}

// checkFolder checks that dir has the JSON Schemas of the definitions and no others, or with -update writes them.
func checkFolder(t *testing.T, dir string, definitions map[string]string, build func(name, definition string) []byte) {
	for name, definition := range definitions {
		path := dir + "/" + name + ".schema.json"
		want := build(name, definition)
		if *update {
			check(t, os.WriteFile(path, want, 0o644))
		}
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Errorf("schemas/%s is out of date: run make generate", path)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != len(definitions) {
		t.Errorf("schemas/%s has %d files for %d definitions", dir, len(files), len(definitions))
	}
}

// The generator is experimental, so each kind of constraint is tried on both sides of it.
func TestJSONSchemasAgreeWithCUE(t *testing.T) {
	const signal = `{"version": 1, "seq": 1, "signal": {"time": "2027-01-02T03:04:05Z", `
	all, plain := compile(t, parse(t)), plainDefinitions(t)
	for _, c := range []struct {
		format, text string
		valid        bool
	}{
		{"config", `{}`, true},
		{"config", `{"$schema": "./phax.schema.json", "version": 1}`, true},
		{"config", `{"agent": {"timeout": "1h30m", "maxWait": "0s"}}`, true},
		{"config", `{"gateProfiles": {"any": [{"command": "make"}]}}`, true},
		{"config", `{"gateProfiles": {"any": [{"command": ["go", "test"], "firing": "terminal"}]}}`, true},
		{"config", `{"security": {"profile": "ci", "profiles": {"ci": {"passEnv": ["X"]}}}}`, true},
		{"config", `{"security": {"network": {"profile": "open"}}}`, true},
		{"config", `{"job": 4}`, false},
		{"config", `{"jobs": 0}`, false},
		{"config", `{"jobs": 1.5}`, false},
		{"config", `{"agent": {"timeout": "soon"}}`, false},
		{"config", `{"agent": {"timeut": "1m"}}`, false},
		{"config", `{"security": {"passenv": []}}`, false},
		{"config", `{"gateProfiles": {"any": [{}]}}`, false},
		{"plan", `{"name": "a", "phases": {"one": {"prompt": "Go."}}}`, true},
		{"plan", `{"name": "a", "phases": {"two": {"run": ["true"], "needs": ["one"]}}}`, true},
		{"plan", `{"phases": {}}`, false},
		{"plan", `{"name": "a", "phases": {"one": {}}}`, false},
		{"plan", `{"name": "a", "phases": {"one": {"prompt": "Go.", "run": "true"}}}`, false},
		{"plan", `{"name": "a", "phases": {"one": {"prompt": "Go.", "efort": "low"}}}`, false},
		{"plan", `{"name": "a..b", "phases": {}}`, false},
		{"plan", `{"name": "a", "phases": {"-one": {"prompt": "Go."}}}`, false},
		{"plan", `{"name": "a", "phases": {"one": {"promt": "Go."}}}`, false},
		{"plan", `{"name": "a", "effort": "hihg", "phases": {}}`, false},
		{"routing", `{"version": 2, "equivalence": {"m": {"*": {"claude": "sonnet"}}}}`, true},
		{"routing", `{"equivalence": {"m": {"low": {"claude": "haiku"}}}}`, true},
		{"routing", `{"equivalence": {"m": {"lwo": {"claude": "haiku"}}}}`, false},
		{"journal", signal + `"type": "Answered", "node": "a", "data": {"text": "Yes."}}}`, true},
		{"journal", signal + `"type": "Answered", "data": {}}}`, false},
		{"journal", signal + `"type": "Approved", "data": {"text": "Yes."}}}`, false},
		{"journal", signal + `"type": "Approved", "nod": "a", "data": {}}}`, false},
		{"slot", `{"version": 2, "activity": "editing"}`, false},
	} {
		definition := formats[c.format]
		data := cuecontext.New().CompileString(c.text)
		inCUE := all.LookupPath(cue.ParsePath(definition)).Unify(data).Validate(cue.Concrete(true))
		if (inCUE == nil) != c.valid {
			t.Errorf("%s %s: CUE says %v", c.format, c.text, inCUE)
		}
		if err := validate(t, generate(t, plain, c.format, definition), c.text); (err == nil) != c.valid {
			t.Errorf("%s %s: the JSON Schema says %v", c.format, c.text, err)
		}
	}
	providers := generate(t, plain, "providers", formats["providers"])
	check(t, validate(t, providers, `{"providers": {"codex-cli": {"enabled": true}}}`))
	if validate(t, providers, `{"providers": {"codex-cli": {"enable": true}}}`) == nil {
		t.Error("a provider may have any key")
	}
}

func validate(t *testing.T, schemaText []byte, text string) error {
	var schema jsonschema.Schema
	check(t, json.Unmarshal(schemaText, &schema))
	resolved, err := schema.Resolve(nil)
	check(t, err)
	var data any
	check(t, json.Unmarshal([]byte(text), &data))
	return resolved.Validate(data)
}
