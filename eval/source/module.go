package source

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"cuelang.org/go/cue"

	values "phax.dev/phax/cue"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/schemas"
)

// moduleName is how a repository without a cue.mod imports its own packages.
const moduleName = "project.local"

// DefaultModule returns the cue.mod/module.cue that holds for a repository without one.
func DefaultModule() []byte {
	return fmt.Appendf(nil, "module: %q\nlanguage: version: %q\n", moduleName, cue.LanguageVersion())
}

// module is what an evaluation can see: the files under one folder, with the
// presets and schemas, and with a cue.mod if the folder has none.
type module struct {
	dir string
	// bound is the folder that no symbolic link may lead out of.
	bound   string
	overlay map[string][]byte

	mu sync.Mutex // CUE loads packages concurrently
	// files lists those that were read, and refused says why others were not.
	files   []string
	refused diag.List
	// relined holds, with LF line ends, the embedded files that were saved with CRLF.
	relined map[string][]byte
}

// newModule returns the module around file: the nearest folder with a cue.mod, else the repository.
func newModule(root, file string) *module {
	m := &module{dir: root, bound: root, overlay: map[string][]byte{}, relined: map[string][]byte{}}
	if !within(root, file) {
		m.dir, m.bound = filepath.Dir(file), string(filepath.Separator)
	}
	for dir := filepath.Dir(file); dir != m.bound; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cue.mod")); err == nil {
			m.dir = dir
			break
		}
	}
	modFile := filepath.Join(m.dir, "cue.mod", "module.cue")
	if _, err := os.Stat(modFile); err != nil {
		m.overlay[modFile] = DefaultModule()
	} else if text, ok := m.read(modFile); ok {
		m.overlay[modFile] = []byte(text)
	}
	m.serve("presets", values.Files, "presets/*.cue")
	m.serve("schemas", schemas.Files, "*.cue")
	return m
}

// serve makes embedded files the package phax.dev/name.
func (m *module) serve(name string, files embed.FS, pattern string) {
	paths, err := fs.Glob(files, pattern)
	must(err)
	for _, path := range paths {
		served := filepath.Join(m.dir, "cue.mod", "gen", "phax.dev", name, filepath.Base(path))
		m.overlay[served], err = files.ReadFile(path)
		must(err)
	}
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// read returns the text of a file that is imported.
func (m *module) read(path string) (text string, ok bool) {
	if data, ok := m.overlay[path]; ok {
		return string(data), true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.admit(path) {
		return "", false
	}
	return Read(path, &m.refused)
}

// embed holds a file that CUE will read itself to the limits of an imported one.
func (m *module) embed(path string, isText bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.admit(path) {
		return
	}
	text, _ := decode(path, &m.refused)
	if isText && strings.Contains(text, "\r\n") {
		m.relined[path] = []byte(strings.ReplaceAll(text, "\r\n", "\n"))
	}
}

// admit adds a file to those that are read, unless it leads out of bounds. The caller holds mu.
func (m *module) admit(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil && !within(m.bound, target) {
		m.refused.Errorf(diag.Pos{File: path}, "the file links to %s, outside the repository", target)
		return false
	}
	m.files = append(m.files, path)
	return true
}
