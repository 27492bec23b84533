package source

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing/fstest"

	"cuelang.org/go/cue"

	values "phax.dev/phax/cue"
	"phax.dev/phax/eval/diag"
)

// presetsDir is where CUE looks for the package phax.dev/presets.
const presetsDir = "cue.mod/gen/phax.dev/presets"

// module is all that an evaluation can see: the files under one folder, as Read gives
// them, with the presets, and with a cue.mod if the folder has none.
type module struct {
	dir string
	// bound is the folder that no symbolic link may lead out of.
	bound   string
	overlay fstest.MapFS

	mu sync.Mutex // CUE loads packages concurrently
	// read lists the files that were opened, and refused says why others were not.
	read    []string
	refused diag.List
}

// newModule returns the module around file: the nearest folder with a cue.mod, else the repository.
func newModule(root, file string) *module {
	m := &module{dir: root, bound: root, overlay: fstest.MapFS{}}
	if !within(root, file) {
		m.dir, m.bound = filepath.Dir(file), string(filepath.Separator)
	}
	for dir := filepath.Dir(file); dir != m.bound; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cue.mod")); err == nil {
			m.dir = dir
			break
		}
	}
	if _, err := os.Stat(m.host("cue.mod/module.cue")); err != nil {
		m.overlay["cue.mod/module.cue"] = &fstest.MapFile{
			Data: fmt.Appendf(nil, "module: \"project.local\"\nlanguage: version: %q\n", cue.LanguageVersion()),
		}
	}
	presets, err := values.Files.ReadDir("presets")
	must(err)
	for _, entry := range presets {
		data, err := values.Files.ReadFile("presets/" + entry.Name())
		must(err)
		m.overlay[path.Join(presetsDir, entry.Name())] = &fstest.MapFile{Data: data}
	}
	return m
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func (m *module) host(name string) string { return filepath.Join(m.dir, filepath.FromSlash(name)) }

// display returns the name of a file for messages.
func (m *module) display(name string) string {
	if _, rest, ok := strings.Cut(name, presetsDir); ok {
		return "phax.dev/presets" + rest
	}
	return m.host(name)
}

// Stat implements fs.StatFS, so that a look at a file does not count as reading it.
func (m *module) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(m.host(name))
	if err != nil || strings.HasPrefix(name, presetsDir) {
		return m.overlay.Stat(name)
	}
	return info, nil
}

// Open implements fs.FS.
func (m *module) Open(name string) (fs.File, error) {
	host := m.host(name)
	target, err := filepath.EvalSymlinks(host)
	if err != nil || strings.HasPrefix(name, presetsDir) {
		return m.overlay.Open(name)
	}
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return os.Open(target)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !within(m.bound, target) {
		m.refused.Errorf(diag.Pos{File: host}, "the file links to %s, outside the repository", target)
		return nil, fs.ErrPermission
	}
	text, ok := Read(host, &m.refused)
	if !ok {
		return nil, fs.ErrInvalid
	}
	m.read = append(m.read, host)
	return fstest.MapFS{name: {Data: []byte(text)}}.Open(name)
}
