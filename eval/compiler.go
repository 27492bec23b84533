package eval

import (
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// compiler turns checked data into the types of package dag, and collects what a schema cannot see.
type compiler struct {
	found diag.List
	// aboutFiles is the severity of findings about planned files.
	aboutFiles diag.Severity
	// bindings saves reading a struct's tags again for each phase.
	bindings map[reflect.Type][]binding
}

func newCompiler() *compiler {
	return &compiler{aboutFiles: diag.Error, bindings: map[reflect.Type][]binding{}}
}

// cleanPath returns an entry in the form that dag.Match takes.
func cleanPath(entry string) string {
	entry = path.Clean(entry)
	if entry == "." {
		return "**"
	}
	return entry
}

// inRepo reports whether n is a path inside the repository, and says so if not.
func (c *compiler) inRepo(n *tree.Node) bool {
	entry := path.Clean(n.Text())
	first, _, _ := strings.Cut(entry, "/")
	switch {
	case !n.Valid():
	case !filepath.IsLocal(entry) || first == "~":
		c.found.Add(c.aboutFiles, n.Pos(), "%q is outside the repository; paths are relative to its root", n.Text())
	case strings.EqualFold(first, ".git"):
		c.found.Add(c.aboutFiles, n.Pos(), "%q is in git's own folder", n.Text())
	case strings.Contains(entry, `\`) && !strings.ContainsAny(entry, "[]{}"):
		c.found.Add(c.aboutFiles, n.Pos(), "%q has backslashes, but paths are written with /", n.Text()).
			Suggest(tree.Quote(strings.ReplaceAll(entry, `\`, "/")))
	default:
		return true
	}
	return false
}

func (c *compiler) paths(list *tree.Node) []string {
	var paths []string
	for _, n := range list.All() {
		if c.inRepo(n) {
			paths = append(paths, cleanPath(n.Text()))
		}
	}
	return unique(paths)
}

// unique drops repeats and keeps the order.
func unique(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		again := seen[text]
		seen[text] = true
		return again
	})
}
