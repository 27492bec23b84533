// Package layout_test holds the rules of the source tree.
package layout_test

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "phax.dev/phax/"

// mayImport lists, for each folder, the folders of this module that it may import besides itself.
// The first entry that holds a package decides.
var mayImport = []struct {
	folder  string
	allowed []string
}{
	{"schemas", nil},
	{"cue", []string{"schemas"}},
	{"eval/dag", nil},
	{"eval", []string{"schemas", "cue"}},
	{"providers/transcript", nil},
	{"providers", []string{"eval/dag"}},
	{"exec/run/state", []string{"eval/dag", "exec/fault", "providers"}},
	{"exec", []string{"eval", "providers"}},
	{"cmd", []string{"schemas", "cue", "eval", "providers", "exec"}},
}

// onlyIn lists the imports that only some folders may have, outside tests.
var onlyIn = []struct {
	imported string
	folders  []string
}{
	{"go.temporal.io", []string{"cmd/phax-temporal"}},
	{"google.golang.org/grpc", []string{"cmd/phax-temporal"}},
	{"os/exec", []string{"exec", "cmd"}},
	{"charm.land", []string{"cmd/internal"}},
	{"github.com/modelcontextprotocol", []string{"cmd/internal"}},
}

// notIn lists the imports that a folder may not have, outside tests.
var notIn = map[string][]string{
	"eval/dag":       {"cuelang.org"},
	"exec/run/state": {"os", "io", "net", "syscall", "log"},
}

func within(p string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return p == folder || strings.HasPrefix(p, folder+"/") })
}

func TestImportRules(t *testing.T) {
	for _, file := range sourceFiles(t) {
		if name := file.syntax.Name.Name; name == "exec" || name == "cue" {
			t.Errorf("%s: no package may be named %s", file.path, name)
		}
		for _, spec := range file.syntax.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !allowed(file.path, imported) {
				t.Errorf("%s may not import %s", file.path, imported)
			}
		}
	}
}

func allowed(file, imported string) bool {
	if ours, ok := strings.CutPrefix(imported, module); ok {
		for _, rule := range mayImport {
			if within(file, rule.folder) {
				return within(ours, rule.folder) || within(ours, rule.allowed...)
			}
		}
		return false
	}
	if strings.HasSuffix(file, "_test.go") {
		return true
	}
	for _, rule := range onlyIn {
		if within(imported, rule.imported) && !within(file, rule.folders...) {
			return false
		}
	}
	return !within(imported, notIn[path.Dir(file)]...)
}

func isOutput(name string) bool { return name == "bin" || name == "dist" || name == "site" }

func TestTopLevelIsFixed(t *testing.T) {
	known := strings.Fields("schemas cue eval providers exec cmd testdata docs go.mod go.sum Makefile README.md CONTRIBUTING.md CHANGELOG.md LICENSE")
	entries, err := fs.ReadDir(root, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if name := e.Name(); name[0] != '.' && !isOutput(name) && !slices.Contains(known, name) {
			t.Errorf("%s does not belong at the top level", name)
		}
	}
}
