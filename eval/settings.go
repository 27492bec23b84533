package eval

import (
	"path/filepath"

	"phax.dev/phax/eval/source"
)

// settings describes a built-in value that a file of the user's may change.
type settings struct {
	// file is the name in the user's folder, without .cue or .json.
	file string
	// schema is the file of package schemas that holds definition.
	schema, definition string
	// values are the built-in files, evaluated together, that hold field.
	values []string
	field  string
}

// loadSettings lays the user's file over the built-in value. An error is a diag.List.
func loadSettings[T any](p *Project, s settings) (T, error) {
	var result T
	c, schema := newCompiler(), source.Schema(s.schema, s.definition)
	merged := source.Values(s.values...).Get(s.field)
	if path := findFile(filepath.Join(UserDir(), s.file), &c.found); path != "" {
		if layer, _ := source.Evaluate(p.Root, path, nil, &c.found); layer != nil {
			schema.Check(layer, "the file", &c.found)
			merged = schema.Merge(merged, layer)
		}
	}
	schema.Complete(merged, "the file", &c.found)
	decode(c, merged, &result)
	return result, source.Err(c.found)
}
