package eval

import (
	"path/filepath"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// settings describes a built-in value that a file of the user's may change.
type settings struct {
	// file is the name in the user's folder, without .cue or .json.
	file string
	// field holds the value among the built-in ones, and its definition in their schema.
	field string
}

// loadSettings lays the user's file over the built-in value, and decodes the result into target.
func loadSettings[T any](p *Project, s settings, schemas *tree.Schema, values *tree.Node, target *T) error {
	var found diag.List
	schema := schemas.Field(s.field)
	merged := values.Get(s.field)
	if path := findFile(filepath.Join(UserDir(), s.file), &found); path != "" {
		if layer, _ := source.Evaluate(p.Root, path, nil, &found); layer != nil {
			schema.CheckLayer(merged, layer, "the file", &found)
			merged = schema.Merge(merged, layer)
		}
	}
	schema.Complete(merged, "the file", &found)
	if err := tree.Decode(merged, target); err != nil {
		found.Errorf(merged.Pos(), "%v", err)
	}
	return source.Err(found)
}
