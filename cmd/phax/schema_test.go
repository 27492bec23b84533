package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"

	"phax.dev/phax/cmd/internal/scaffold"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/remote"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
)

func init() {
	scriptCommands["conforms"] = cmdConforms
	scriptCommands["stored"] = cmdStored
}

func readSchema(format string) (*jsonschema.Schema, error) {
	var schema jsonschema.Schema
	text, err := scaffold.Schema(format)
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	return &schema, err
}

// conforms checks every JSON value in text, and wants at least one.
func conforms(format, text string) error {
	schema, err := readSchema(format)
	if err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	for values := json.NewDecoder(strings.NewReader(text)); ; {
		var value any
		if err := values.Decode(&value); err != nil {
			return err
		}
		if err := resolved.Validate(value); err != nil {
			return fmt.Errorf("not a %s (see schemas/, and make generate): %w\n%v", format, err, value)
		}
		if !values.More() {
			return nil
		}
	}
}

// conforms FORMAT FILE checks FILE against a JSON Schema.
func cmdConforms(ts *testscript.TestScript, neg bool, args []string) {
	if err := conforms(args[0], ts.ReadFile(args[1])); (err != nil) != neg {
		ts.Fatalf("%s: %v", args[1], err)
	}
}

// storedFormats gives the format of each JSON file in the state folder. Checkouts and transcripts are not phax's.
var storedFormats = [][2]string{
	{"repos/*/worktrees/*/*/**", ""},
	{"**/journal.jsonl", "journal"},
	{"**/{earlier,inbox}/*", "journal"},
	{"**/run-status.json", "run-status"},
	{"**/phases/*/status.json", "status"},
	{"**/phases/*/security.json", "security"},
	{"**/compliance.json", "compliance"},
	{"**/code-review.json", "code-review"},
	{"**/{compliance,code-review}*" + dialog.TranscriptSuffix, ""},
	{"**/semantic.jsonl", "semantic"},
	{"repos/*/worktrees/*.json", "slot"},
	{"**/phases/*/[0-9]*" + dialog.TranscriptSuffix, ""},
}

// stored checks all JSON in the state folder and under the current repository's refs,
// and prints the formats that it met.
func cmdStored(ts *testscript.TestScript, _ bool, _ []string) {
	met := map[string]bool{}
	check := func(format, where, text string) {
		if err := conforms(format, text); err != nil {
			ts.Fatalf("%s: %v", where, err)
		}
		met[format] = true
	}
	home := os.DirFS(ts.Getenv("HOME") + "/.phax")
	ts.Check(doublestar.GlobWalk(home, "**/*.{json,jsonl}", func(path string, _ fs.DirEntry) error {
		i := slices.IndexFunc(storedFormats, func(f [2]string) bool { return doublestar.MatchUnvalidated(f[0], path) })
		if i < 0 {
			return fmt.Errorf("%s has no schema", path)
		}
		text, err := fs.ReadFile(home, path)
		if format := storedFormats[i][1]; format != "" && err == nil {
			check(format, path, string(text))
		}
		return err
	}))
	git := func(args ...string) string {
		ts.Check(ts.Exec("git", args...))
		return ts.ReadFile("stdout")
	}
	for ref := range strings.FieldsSeq(git("for-each-ref", "--format=%(refname)", record.Local)) {
		check("record", ref, git("show", ref+":"+record.FileName))
	}
	for ref := range strings.FieldsSeq(git("for-each-ref", "--format=%(refname)", record.Unfinished)) {
		check("checkpoint", ref, git("log", "-1", "--format=%b", ref))
	}
	_, _ = fmt.Fprintln(ts.Stdout(), strings.Join(slices.Sorted(maps.Keys(met)), " "))
}

// No one run sets every field, so the types that are stored are held to the schemas too.
func TestSchemasHaveEveryField(t *testing.T) {
	for format, stored := range map[string]reflect.Type{
		"run-status": reflect.TypeFor[store.Summary](),
		"status":     reflect.TypeFor[state.Node](),
		"security":   reflect.TypeFor[work.Security](),
		"record":     reflect.TypeFor[record.Record](),
		"claim":      reflect.TypeFor[remote.Ticket](),
		"checkpoint": reflect.TypeFor[record.Checkpoint](),
	} {
		schema, err := readSchema(format)
		if err != nil {
			t.Fatal(err)
		}
		wantFields(t, schema.Defs, schema, stored, format)
	}
	job, err := readSchema("job")
	if err != nil {
		t.Fatal(err)
	}
	wantFields(t, job.Defs, job.Properties["job"], reflect.TypeFor[work.Job](), "job")
	journal, err := readSchema("journal")
	if err != nil {
		t.Fatal(err)
	}
	for _, event := range state.Events() {
		name := state.Name(event)
		i := slices.IndexFunc(journal.Defs["Signal"].AnyOf, func(s *jsonschema.Schema) bool {
			types, _ := json.Marshal(s.Properties["type"])
			return strings.Contains(string(types), `"`+name+`"`)
		})
		_, onlyShown := event.(state.CallProgressed)
		if i >= 0 {
			data := journal.Defs["Signal"].AnyOf[i].Properties["data"]
			wantFields(t, journal.Defs, data, reflect.TypeOf(event), name)
		} else if !onlyShown {
			t.Errorf("schemas/journal.cue lacks the event %s", name)
		}
	}
}

func wantFields(
	t *testing.T, defs map[string]*jsonschema.Schema, schema *jsonschema.Schema, stored reflect.Type, path string,
) {
	switch {
	case schema.Ref != "":
		wantFields(t, defs, defs[strings.TrimPrefix(schema.Ref, "#/$defs/")], stored, path)
	case len(schema.AnyOf) == 2 && schema.AnyOf[0].Type == "null":
		wantFields(t, defs, schema.AnyOf[1], stored, path)
	case stored.Kind() == reflect.Pointer:
		wantFields(t, defs, schema, stored.Elem(), path)
	case stored.Kind() == reflect.Slice && schema.Items != nil:
		wantFields(t, defs, schema.Items, stored.Elem(), path)
	case stored == reflect.TypeFor[dag.Declared](): // The schema leaves it open.
	case stored.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(stored) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schema.Properties[key]; property != nil {
				wantFields(t, defs, property, field.Type, path+"."+key)
			} else if key != "" && key != "-" {
				t.Errorf("schemas/ lacks %s.%s; add it in CUE, and run make generate", path, key)
			}
		}
	}
}
