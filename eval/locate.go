package eval

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
)

// Root returns the root of the repository that holds dir, or dir if none does.
func Root(dir string) string {
	dir = resolve(dir)
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

// resolve returns dir as git would name it: absolute, and without symbolic links.
func resolve(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// Abs returns a file's path in the form that Root has.
func Abs(path string) string { return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)) }

// UserDir returns the folder of the user's own configuration: PHAX_HOME, else ~/.phax.
// state.root does not move it, or a repository could switch that configuration off.
func UserDir() string {
	return absolute(".", cmp.Or(os.Getenv("PHAX_HOME"), "~/.phax"))
}

// absolute resolves a leading ~, and a path that is relative to dir.
func absolute(dir, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, _ := os.UserHomeDir()
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(dir, path))
	}
	return filepath.Clean(path)
}

// Home returns the folder for state, as Open would, even if the configuration has errors.
func Home(root string) string {
	stateRoot := ""
	for _, path := range homeFiles(root) {
		data, _ := source.Evaluate(root, path, nil, new(diag.List))
		stateRoot = cmp.Or(data.Get("state", "root").Text(), stateRoot)
	}
	return home(root, stateRoot)
}

// homeFiles returns the layers that may set state.root. Most cannot, which spares ls and status evaluating them.
func homeFiles(root string) []string {
	if os.Getenv("PHAX_HOME") != "" {
		return nil
	}
	return slices.DeleteFunc(findFiles(layerStems(root)...), func(path string) bool {
		text, _ := source.Read(path, new(diag.List))
		// The presets hold only commands and gates.
		text = strings.Replace(text, `import "phax.dev/presets"`, "", 1)
		mayBringInText := strings.Contains(text, "import") || strings.Contains(text, "@embed")
		return !strings.Contains(text, "state") && !mayBringInText
	})
}

func home(root, stateRoot string) string {
	if stateRoot == "" || os.Getenv("PHAX_HOME") != "" {
		return UserDir()
	}
	return absolute(root, stateRoot)
}

// layerStems returns the layers' files without their extension, the project's first.
func layerStems(root string) []string {
	return []string{filepath.Join(root, "phax"), filepath.Join(UserDir(), "config"), filepath.Join(root, "phax.local")}
}

// IsConfig reports whether path is a layer of the configuration of the repository at root.
func IsConfig(root, path string) bool {
	return slices.ContainsFunc(layerStems(root), func(stem string) bool {
		return Abs(path) == stem+".cue" || Abs(path) == stem+".json"
	})
}

// findFile returns stem.cue or stem.json, or "" if there is neither.
func findFile(stem string, found *diag.List) string {
	paths := slices.DeleteFunc([]string{stem + ".cue", stem + ".json"}, func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
	if len(paths) == 0 {
		return ""
	}
	if len(paths) > 1 {
		found.Errorf(diag.Pos{File: paths[0]}, "both %s and %s exist; keep one of them",
			diag.Short(paths[0]), diag.Short(paths[1]))
	}
	return paths[0]
}

// relative returns an absolute path from the repository's root, if it is inside.
func (p *Project) relative(path string) (rel string, inside bool) {
	if rel, err := filepath.Rel(p.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	return path, false
}

// inside returns those of the absolute paths that are in the repository, from its root.
func (p *Project) inside(paths []string) []string {
	var rels []string
	for _, path := range paths {
		// An edit to a link's target changes the file as much as one to the link.
		for _, path := range []string{path, resolve(path)} {
			if rel, ok := p.relative(path); ok {
				rels = append(rels, rel)
			}
		}
	}
	return unique(rels)
}
