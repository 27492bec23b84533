package setup

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"phax.dev/phax/cmd/internal/cli"
	values "phax.dev/phax/cue"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/schemas"
)

type SchemaUpgradeCmd struct {
	JSON bool `name:"json" help:"Print the files that changed as JSON."`
}

// Help is called by kong.
func (c *SchemaUpgradeCmd) Help() string {
	return `Writes phax.schema.json, for the "$schema" key of phax.json. Unless the config is phax.json and
there is no cue.mod, it also writes phax.dev/schemas and phax.dev/presets under cue.mod/gen,
where CUE's language server finds them. phax itself needs none of these files.`
}

// generatedCUE is the folder that only phax writes in.
const generatedCUE = "cue.mod/gen/phax.dev"

func (c *SchemaUpgradeCmd) Run(env *cli.Env) error {
	root, err := os.OpenRoot(eval.Root("."))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	files, err := editorFiles(root.FS())
	if err != nil {
		return err
	}
	changed := []string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if old, _ := root.ReadFile(name); bytes.Equal(old, files[name]) {
			continue
		}
		// Through root, so that a link in the repository cannot lead the files out of it.
		if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if files[name] == nil {
			err = root.Remove(name)
		} else {
			err = renameio.WriteFile(filepath.Join(root.Name(), name), files[name], 0o644)
		}
		if err != nil {
			return err
		}
		changed = append(changed, name)
	}
	if c.JSON {
		return cli.PrintJSON(env, changed)
	}
	for _, name := range changed {
		env.Printf("%s\n", name)
	}
	if len(changed) == 0 {
		env.Notef("the schemas are up to date")
	} else {
		env.Notef("Next: commit these files")
	}
	return nil
}

// editorFiles returns what the files for editors should hold, by path. One that should go has nil.
func editorFiles(repo fs.FS) (map[string][]byte, error) {
	has := func(name string) bool { _, err := fs.Stat(repo, name); return err == nil }
	config, err := schemas.JSON.ReadFile(jsonSchemaPath("config"))
	files := map[string][]byte{"phax.schema.json": config}
	if has("phax.json") && !has("cue.mod") {
		return files, err
	}
	if !has("cue.mod/module.cue") {
		files["cue.mod/module.cue"] = source.DefaultModule()
	}
	old, _ := fs.Glob(repo, generatedCUE+"/*/*.cue")
	for _, name := range old {
		files[name] = nil
	}
	add := func(from fs.FS, pattern, folder string) {
		names, _ := fs.Glob(from, pattern)
		for _, name := range names {
			text, readErr := fs.ReadFile(from, name)
			files[generatedCUE+folder+name], err = text, errors.Join(err, readErr)
		}
	}
	add(schemas.Files, "*.cue", "/schemas/")
	add(values.Files, "presets/*.cue", "/")
	return files, err
}
