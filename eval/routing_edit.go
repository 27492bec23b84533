package eval

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"cuelang.org/go/cue/ast"

	"phax.dev/phax/eval/diag"
)

// ProvidersFile returns the path of the user's providers file and what it holds, if it exists.
func ProvidersFile() (path string, content []byte, err error) {
	var ignored diag.List
	stem := filepath.Join(UserDir(), providerSettings.file)
	path = cmp.Or(findFile(stem, &ignored), stem+".cue")
	if content, err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return path, content, err
}

// deepest follows labels from node as far as they are written out, and returns those that are left.
func deepest(node ast.Node, labels []string) (ast.Node, []string) {
	var decls []ast.Decl
	switch n := node.(type) {
	case *ast.File:
		decls = n.Decls
	case *ast.StructLit:
		decls = n.Elts
	}
	best, left := node, labels
	for _, decl := range decls {
		if len(left) == 0 {
			break
		}
		switch d := decl.(type) {
		case *ast.EmbedDecl:
			if found, rest := deepest(d.Expr, labels); len(rest) <= len(left) {
				best, left = found, rest
			}
		case *ast.Field:
			if name, _, _ := ast.LabelName(d.Label); name != labels[0] {
				continue
			}
			if found, rest := deepest(d.Value, labels[1:]); len(rest) < len(left) {
				best, left = found, rest
			}
		}
	}
	return best, left
}
