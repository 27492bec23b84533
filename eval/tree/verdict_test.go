package tree_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"pgregory.net/rapid"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// These have what no walk of fields could judge.
const definitions = `
import ("list", "struct")

#Tagged: x: {kind!: "file", path!: string} | {kind!: "url", port: *443 | int, hosts?: [...string]}
#Bounds: x: {min: *5 | int, max!: int & >=min, name?: string}
#Chained: x: {min!: int, max?: int & >=min}
#Short: x: [...int] & list.MaxItems(2)
#Long: x: [...int] & list.MinItems(1)
#Either: x: {name?: string, {a!: int} | {b!: [...int]}}
#Depends: x: {kind!: string, if kind == "repo" {remote!: string}, name?: string}
#Some: x: {a?: int, b?: int} & struct.MinFields(1)
#Tuple: x: [string, ...int]
#Lists: x: [...string] | [...int]
#Map: x: [string]: {tags?: list.UniqueItems()}
`

func definition(name string) cue.Value {
	return cuecontext.New().CompileString(definitions).LookupPath(cue.ParsePath(name))
}

func data(t rapid.TB, text string) *tree.Node {
	n, err := tree.FromCUE("f", cuecontext.New().CompileString(text, cue.Filename("f")))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// outcome is the completed data, or else the findings with their columns.
func outcome(n *tree.Node, found diag.List) string {
	if len(found) == 0 {
		return n.Get("x").JSON()
	}
	var lines []string
	for _, d := range found {
		lines = append(lines, fmt.Sprintf("%d %s", d.Column, d.Message))
	}
	return strings.Join(lines, "; ")
}

func TestVerdictsAndWording(t *testing.T) {
	for _, c := range []struct{ definition, text, want string }{
		{"#Tagged", `x: {kind: "file", path: "a"}`, `{"kind":"file","path":"a"}`},
		{"#Tagged", `x: {kind: "url"}`, `{"kind":"url","port":443}`},
		{"#Tagged", `x: {port: 1, kind: "file", path: "a"}`, `5 x has no field "port"`},
		{"#Tagged", `x: {kind: "url", hosts: ["a", 1]}`, `31 x.hosts[1] must be a string, not 1`},
		{"#Tagged", `x: {kind: "file"}`, `1 x lacks the field path`},
		{"#Tagged", `x: {kind: "ftp"}`, `4 x: it has none of the forms that are allowed`},
		{"#Bounds", `x: {max: 3, min: 1}`, `{"max":3,"min":1}`},
		{"#Bounds", `x: {max: 3, min: 1, name: 2}`, `27 x.name must be a string, not 2`},
		{"#Bounds", `x: {max: 3}`, `10 x.max: invalid value 3 (out of bound >=5)`},
		{"#Chained", `x: {min: 1, max: 3}`, `{"min":1,"max":3}`},
		{"#Chained", `x: {min: 4, max: 3}`, `18 x.max: invalid value 3 (out of bound >=4)`},
		{"#Short", `x: [1, 2]`, `[1,2]`},
		{"#Short", `x: [1, 2, 3]`, `4 x: invalid value [1,2,3] (does not satisfy list.MaxItems(2))`},
		{"#Either", `x: {b: [1]}`, `{"b":[1]}`},
		{"#Either", `x: {a: 1, b: [1]}`, `11 x has no field "b"`},
		{"#Either", `x: {name: "n"}`, `4 x: it needs more fields to tell which of its forms it has`},
		{"#Depends", `x: {remote: "r", kind: "repo"}`, `{"remote":"r","kind":"repo"}`},
		{"#Depends", `x: {remote: "r", kind: "repo", name: 1}`, `38 x.name must be a string, not 1`},
		{"#Depends", `x: {kind: "repo"}`, `4 x.remote: field is required but not present`},
		{"#Tuple", `x: ["a", 1]`, `["a",1]`},
		{"#Map", `x: "a-b": tags: [1, 1]`, `17 x.a-b.tags: invalid value [1,1] (does not satisfy list.UniqueItems)`},
	} {
		var found diag.List
		n := data(t, c.text)
		tree.NewSchema(definition(c.definition)).Complete(n, "the file", &found)
		if got := outcome(n, found); got != c.want {
			t.Errorf("%s %s\n got %s\nwant %s", c.definition, c.text, got, c.want)
		}
	}
}

// A bound between fields holds for the merged layers, not for each alone.
func TestLayersAreJudgedTogether(t *testing.T) {
	for _, c := range []struct{ base, layer, want string }{
		{`x: min: 1`, `x: max: 3`, `{"min":1,"max":3}`},
		{`x: max: 6`, `x: min: 7`, `9 x.max: invalid value 6 (out of bound >=7)`},
		{`x: max: 6`, `x: max: "7"`, `9 x.max must be a whole number, not "7"`},
	} {
		var found diag.List
		schema := tree.NewSchema(definition("#Bounds"))
		base, layer := data(t, c.base), data(t, c.layer)
		schema.CheckLayer(base, layer, "the file", &found)
		merged := schema.Merge(base, layer)
		schema.Complete(merged, "the file", &found)
		if got := outcome(merged, found); got != c.want {
			t.Errorf("%s under %s\n got %s\nwant %s", c.base, c.layer, got, c.want)
		}
	}
}

func anyValue(depth int) *rapid.Generator[string] {
	scalars := rapid.SampledFrom(strings.Fields(`"file" "url" "repo" "a\n\"\\" 'b' 0 -3 7 2.0 1e3 true null`))
	if depth == 0 {
		return scalars
	}
	keys := rapid.SampledFrom(strings.Fields(`kind path port hosts min max name a b remote tags "_x" "#y"`))
	return rapid.OneOf(scalars, rapid.Custom(func(t *rapid.T) string {
		return "[" + strings.Join(rapid.SliceOfN(anyValue(depth-1), 0, 3).Draw(t, "items"), ", ") + "]"
	}), rapid.Custom(func(t *rapid.T) string {
		var fields []string
		for _, key := range rapid.SliceOfNDistinct(keys, 0, 3, rapid.ID).Draw(t, "keys") {
			fields = append(fields, key+": "+anyValue(depth-1).Draw(t, key))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	}))
}

// Whatever CUE refuses has a finding with a place, and nothing else has one.
func TestAgreesWithCUE(t *testing.T) {
	names := strings.Fields("#Tagged #Bounds #Chained #Short #Long #Either #Depends #Some #Tuple #Lists #Map")
	rapid.Check(t, func(t *rapid.T) {
		text := "x: " + anyValue(2).Draw(t, "value")
		for _, name := range names {
			whole := definition(name)
			verdict := whole.Unify(cuecontext.New().CompileString(text)).Validate(cue.Concrete(true))
			var found diag.List
			tree.NewSchema(whole).Complete(data(t, text), "the file", &found)
			if (verdict != nil) != found.Failed() || found.Failed() && found[0].Line == 0 {
				t.Fatalf("%s %s\nCUE: %v\nphax: %v", name, text, verdict, found)
			}
		}
	})
}

// Some of CUE's constraints open a struct, which would let a mistyped field pass.
func TestEveryStructOfAPlanIsClosed(t *testing.T) {
	for _, place := range []string{"", "escalate: ", "phases: a: ", "phases: a: files: ", "phases: a: commit: "} {
		var found diag.List
		n := data(t, `name: "x", phases: a: prompt: "x", `+place+`nope: 1`)
		source.PlanSchema().Complete(n, "the plan", &found)
		if len(found) != 1 || !strings.Contains(found[0].Message, `has no field "nope"`) {
			t.Errorf("%snope: %v", place, found)
		}
	}
}

// The search must cope with any slip in the real schemas, and have words of its own for it.
func TestSlipsInPlansAndConfig(t *testing.T) {
	wordsOfCUE := regexp.MustCompile("conflicting values|none of the forms")
	values := []string{
		`"high"`, `"10m"`, `"0s"`, `""`, `"-x"`, `"open"`, `"a\nb"`, `0`, `3`, `1.5`, `true`, `null`, `'x'`,
		`[]`, `["a"]`, `[1]`, `{}`, `{model: "opus"}`, `[{command: "a"}]`, `[{command: ["a"], firing: "never"}]`,
		`[{}]`, `[["a"], "b"]`, `[{path: "a"}]`,
	}
	for _, c := range []struct {
		schema *tree.Schema
		rest   string
		places []string
	}{
		{source.PlanSchema(), `name: "x", phases: a: title: "t"`, []string{
			"sourceSpec", "status", "nope", `phases: "a b"`, "phases: b", "phases: a: effort", "phases: a: timeout",
			"phases: a: run", "phases: a: gates", "phases: a: needs", "phases: a: budgetUSD", "phases: a: escalate",
			"phases: a: files: edit", "phases: a: commit: subject",
		}},
		{source.Schema("config.cue", "#Config"), `name: "x"`, []string{
			"jobs", "version", "workspaces", "commands: setup", "gateProfiles: x", "agent: maxWait", "publish: remote",
			"records: destination", "security: profiles: x", "security: profiles: x: network: profile",
			"security: passEnv",
		}},
	} {
		for _, place := range c.places {
			for _, value := range values {
				var found diag.List
				c.schema.Complete(data(t, c.rest+", "+place+": "+value), "the file", &found)
				for _, d := range found {
					if d.Line != 1 || wordsOfCUE.MatchString(d.Message) {
						t.Errorf("%s: %s has no place, or no words of phax's: %v", place, value, d)
					}
				}
			}
		}
	}
}
