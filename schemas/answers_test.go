package schemas_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// generateAnswer returns the JSON Schema that a model is sent. CUE's own generator does not serve: structured
// output needs a type for every value and every field required, and a model writes fields in the schema's order.
func generateAnswer(t *testing.T, definition cue.Value) []byte {
	text, err := json.MarshalIndent(strictSchema(t, definition), "", "  ")
	check(t, err)
	return append(text, '\n')
}

func strictSchema(t *testing.T, v cue.Value) *jsonschema.Schema {
	kind := v.IncompleteKind() &^ cue.NullKind
	switch kind {
	case cue.StructKind:
		return strictObject(t, v)
	case cue.ListKind:
		list := v.Unify(cuecontext.New().CompileString("[...]"))
		return &jsonschema.Schema{Type: "array", Items: strictSchema(t, list.LookupPath(cue.MakePath(cue.AnyIndex)))}
	case cue.IntKind:
		return &jsonschema.Schema{Type: "integer"}
	case cue.StringKind:
		return strictString(t, v)
	}
	t.Fatalf("%s: there is no rule for a value of kind %s", v.Path(), kind)
	return nil
}

func strictObject(t *testing.T, v cue.Value) *jsonschema.Schema {
	object := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	fields, err := v.Fields(cue.Optional(true))
	check(t, err)
	for fields.Next() {
		key := fields.Selector().Unquoted()
		field := strictSchema(t, fields.Value())
		for _, comment := range fields.Value().Doc() {
			field.Description = strings.TrimSpace(comment.Text())
		}
		object.Properties[key] = field
		object.Required = append(object.Required, key)
	}
	object.PropertyOrder = object.Required
	return object
}

func strictString(t *testing.T, v cue.Value) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	if op, choices := v.Expr(); op == cue.OrOp {
		for _, choice := range choices {
			text, err := choice.String()
			check(t, err)
			schema.Enum = append(schema.Enum, text)
		}
	}
	return schema
}
