package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	values "phax.dev/phax/cue"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/schemas"
)

// generatedCUE is the folder that only phax writes in.
const generatedCUE = "cue.mod/gen/phax.dev"

// SchemaNames lists the formats that have a JSON Schema.
func SchemaNames() []string {
	entries, _ := schemas.JSON.ReadDir("json")
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".schema.json"))
	}
	return names
}

// Schema returns the JSON Schema of a format.
func Schema(format string) ([]byte, error) {
	return schemas.JSON.ReadFile("json/" + format + ".schema.json")
}

// UpgradeSchemas brings the files for editors in the repository at dir up to date, and names those that changed.
func UpgradeSchemas(dir string) ([]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	files, err := editorFiles(root.FS())
	if err != nil {
		return nil, err
	}
	changed := []string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if old, _ := root.ReadFile(name); bytes.Equal(old, files[name]) {
			continue
		}
		if err := writeOrRemove(root, name, files[name]); err != nil {
			return nil, err
		}
		changed = append(changed, name)
	}
	return changed, nil
}

func writeOrRemove(root *os.Root, name string, content []byte) error {
	// The folder is made through root, so that a link in the repository cannot lead the file out of it.
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if content == nil {
		return root.Remove(name)
	}
	return renameio.WriteFile(filepath.Join(root.Name(), name), content, 0o644)
}

// editorFiles returns what the files for editors should hold, by path. One that should go has nil.
func editorFiles(repo fs.FS) (map[string][]byte, error) {
	has := func(name string) bool {
		_, err := fs.Stat(repo, name)
		return err == nil
	}
	config, err := Schema("config")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"phax.schema.json": config}
	if has("phax.json") && !has("cue.mod") {
		return files, nil
	}
	if !has("cue.mod/module.cue") {
		files["cue.mod/module.cue"] = source.DefaultModule()
	}
	old, _ := fs.Glob(repo, generatedCUE+"/*/*.cue")
	for _, name := range old {
		files[name] = nil
	}
	return files, errors.Join(
		addMatches(files, generatedCUE+"/schemas/", schemas.Files, "*.cue"),
		addMatches(files, generatedCUE+"/", values.Files, "presets/*.cue"))
}

// addMatches adds the files of from that match a pattern, with a prefix to their names.
func addMatches(files map[string][]byte, prefix string, from fs.FS, pattern string) error {
	names, _ := fs.Glob(from, pattern)
	for _, name := range names {
		text, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		files[prefix+name] = text
	}
	return nil
}
