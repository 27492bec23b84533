// Package layout_test holds the rules of the source tree.
package layout_test

import (
	"go/ast"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "phax.dev/phax/"

// importRule lists the folders of this module that a folder may import besides itself.
type importRule struct {
	folder  string
	allowed []string
}

// nodeLayers are the packages that take a node to its record, and drive a run. Each may import those before it.
var nodeLayers = []string{
	"exec/agent", "exec/guard", "exec/prompt", "exec/work", "exec/orient", "exec/check", "exec/dialog",
	"exec/produce", "exec/runner", "exec/preflight", "exec/sched", "exec/engine",
}

// mayImport holds the rules. The first whose folder holds a package decides.
var mayImport = slices.Concat(
	[]importRule{
		{"schemas", nil},
		{"cue", []string{"schemas"}},
		{"eval/dag", nil},
		{"eval", []string{"schemas", "cue"}},
		{"providers/transcript", nil},
		{"providers", []string{"eval/dag"}},
		{"exec/fault", nil},
		{"exec/host", []string{"eval", "exec/fault", "exec/repo/git"}},
		{"exec/repo/git", []string{"eval/dag", "exec/fault", "exec/host/proc"}},
		{"exec/run/state", []string{"eval/dag", "providers", "exec/fault"}},
		{"exec/run", []string{"eval", "providers", "exec/fault", "exec/host/secret", "exec/repo/git"}},
		{"exec/repo", []string{"eval", "providers", "exec/fault", "exec/host", "exec/run"}},
	},
	layered(nodeLayers, "eval", "providers", "exec/fault", "exec/host", "exec/run", "exec/repo"),
	[]importRule{
		{"exec", []string{"eval", "providers"}},
		{"cmd", []string{"schemas", "cue", "eval", "providers", "exec"}},
	},
)

func layered(layers []string, below ...string) (rules []importRule) {
	for i, folder := range layers {
		rules = append(rules, importRule{folder: folder, allowed: slices.Concat(below, layers[:i])})
	}
	return rules
}

// onlyIn lists the imports that only some folders may have, outside tests.
var onlyIn = []struct {
	imported string
	folders  []string
}{
	{"go.temporal.io", []string{"cmd/phax-temporal"}},
	{"google.golang.org/grpc", []string{"cmd/phax-temporal"}},
	{"os/exec", []string{"exec", "cmd"}},
	{module + "exec/action", []string{"exec/action", "cmd"}},
	{"charm.land", []string{"cmd/internal"}},
	{"github.com/modelcontextprotocol", []string{"cmd/internal"}},
}

// notIn lists the imports that a folder may not have, outside tests.
var notIn = map[string][]string{
	"cmd/phax":       {module + "eval", module + "providers", module + "exec/action", module + "exec/engine"},
	"eval/dag":       {"cuelang.org"},
	"exec/run/state": {"os", "io", "net", "syscall", "log"},
}

func within(p string, folders ...string) bool {
	holds := func(folder string) bool { return p == folder || strings.HasPrefix(p, folder+"/") }
	return slices.ContainsFunc(folders, holds)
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
	if ours, ok := strings.CutPrefix(imported, module); ok && !isAllowedByFolder(file, ours) {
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

func isAllowedByFolder(file, imported string) bool {
	for _, rule := range mayImport {
		if within(file, rule.folder) {
			return within(imported, rule.folder) || within(imported, rule.allowed...)
		}
	}
	return false
}

// What differs between kinds of node belongs to their producers.
func TestRunnerKnowsNoKindOfNode(t *testing.T) {
	kinds := []string{"AgentPhase", "CommandPhase", "Join", "ResultKind", "IsPhase"}
	for _, file := range sourceFiles(t) {
		if !within(file.path, "exec/runner", "exec/check", "exec/dialog") || strings.HasSuffix(file.path, "_test.go") {
			continue
		}
		for node := range ast.Preorder(file.syntax) {
			selector, ok := node.(*ast.SelectorExpr)
			if ok && slices.Contains(kinds, selector.Sel.Name) && !isFrom(selector, "errors", "strings", "filepath") {
				t.Errorf("%s:%d asks for the node's kind", file.path, file.line(selector.Pos()))
			}
		}
	}
}

func isFrom(selector *ast.SelectorExpr, packages ...string) bool {
	name, ok := selector.X.(*ast.Ident)
	return ok && slices.Contains(packages, name.Name)
}

func isOutput(name string) bool { return name == "bin" || name == "dist" || name == "site" }

func TestTopLevelIsFixed(t *testing.T) {
	known := strings.Fields("schemas cue eval providers exec cmd testdata docs go.mod go.sum " +
		"Makefile README.md CONTRIBUTING.md CHANGELOG.md LICENSE")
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
