package eval

import (
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/schemas"
)

// shape gives the kinds of value that may stand at each path. "[]" in a path stands for a list's items.
type shape map[string]cue.Kind

func definition(t *testing.T, name string) cue.Value {
	files, _ := fs.Glob(schemas.Files, "*.cue")
	var text strings.Builder
	for _, file := range files {
		source, err := schemas.Files.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text.WriteString(strings.Replace(string(source), "package schemas\n", "", 1))
	}
	v := cuecontext.New().CompileString(text.String()).LookupPath(cue.ParsePath(name))
	if !v.Exists() {
		t.Fatalf("there is no %s: %v", name, v.Err())
	}
	return v
}

func (s shape) addCUE(path string, v cue.Value) {
	kind := v.IncompleteKind() &^ cue.NullKind
	switch kind {
	case cue.StructKind:
		fields, _ := v.Fields(cue.Optional(true))
		isMap := true
		for fields.Next() {
			isMap = false
			s.addCUE(path+"."+fields.Selector().Unquoted(), fields.Value())
		}
		if isMap {
			s[path] = kind
		}
	case cue.ListKind:
		list := v.Unify(cuecontext.New().CompileString("[...]"))
		s.addCUE(path+".[]", list.LookupPath(cue.MakePath(cue.AnyIndex)))
	default:
		s[path] = kind
	}
}

var scalarKinds = map[reflect.Kind]cue.Kind{
	reflect.String:  cue.StringKind,
	reflect.Bool:    cue.BoolKind,
	reflect.Int:     cue.IntKind,
	reflect.Float64: cue.NumberKind,
}

// addDecoded adds what decode reads into a value of type t.
func (s shape) addDecoded(path string, t reflect.Type) {
	switch {
	case t == reflect.TypeFor[dag.Command]():
		s[path] = cue.StringKind | cue.ListKind
	case t.Kind() == reflect.Slice:
		s.addDecoded(path+".[]", t.Elem())
	case t.Kind() == reflect.Struct:
		for _, b := range bind(t) {
			s.addDecoded(path+"."+strings.Join(b.path, "."), t.FieldByIndex(b.index).Type)
		}
	default:
		s.addScalar(path, t)
	}
}

// addStored adds what a value of type t has in JSON.
func (s shape) addStored(path string, t reflect.Type) {
	switch t.Kind() {
	case reflect.Slice:
		s.addStored(path+".[]", t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !field.Anonymous && key != "-" {
				s.addStored(path+"."+key, field.Type)
			}
		}
	default:
		s.addScalar(path, t)
	}
}

func (s shape) addScalar(path string, t reflect.Type) {
	s[path] = scalarKinds[t.Kind()]
	if t == reflect.TypeFor[dag.Duration]() {
		s[path] = cue.StringKind
	}
}

// agree compares a definition with a Go type. onlyInCUE are the fields of the definition that the type lacks.
func agree(t *testing.T, name string, inGo shape, onlyInCUE ...string) {
	t.Helper()
	inCUE := shape{}
	inCUE.addCUE("", definition(t, name))
	for _, field := range onlyInCUE {
		before := len(inCUE)
		maps.DeleteFunc(inCUE, func(path string, _ cue.Kind) bool { return strings.HasPrefix(path+".", "."+field+".") })
		if len(inCUE) == before {
			t.Errorf("%s has no field %s", name, field)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(inCUE)) {
		if _, ok := inGo[path]; !ok {
			t.Errorf("%s%s has no field in package dag", name, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(inGo)) {
		kind, ok := inCUE[path]
		if !ok {
			t.Errorf("%s%s is in package dag, and not in the schema", name, path)
		} else if kind != inGo[path] {
			t.Errorf("%s%s is %s in the schema, and %s in package dag", name, path, kind, inGo[path])
		}
	}
}

func decoded[T any]() shape {
	s := shape{}
	s.addDecoded("", reflect.TypeFor[T]())
	return s
}

func stored[T any]() shape {
	s := shape{}
	s.addStored("", reflect.TypeFor[T]())
	return s
}

// The fields that are listed here are read by hand, or need no place in the compiled form.
func TestDecodeReadsEveryFieldOfTheSchemas(t *testing.T) {
	agree(t, "#Phase", decoded[dag.Phase](), "escalate")
	agree(t, "#Escalate", decoded[dag.Choice]())
	agree(t, "#Plan", decoded[dag.Plan](), "$schema", "escalate", "gateProfile", "sourceSpec", "approved", "phases")
	agree(t, "#Permissions", decoded[dag.Security]())
	agree(t, "#Config", decoded[dag.Config](),
		"$schema", "version", "state", "gateProfiles", "workspaces", "security",
		"records.destination", "publish.provider")
}

func TestTheStoredSchemasHaveEveryField(t *testing.T) {
	agree(t, "#CompiledPlan", stored[dag.Plan]())
	agree(t, "#CompiledConfig", stored[dag.Config](),
		// Only version 0.1.0 stored these.
		"security.caches", "security.toolchains", "security.credentials", "security.secretEnv")
}
