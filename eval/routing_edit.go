package eval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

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

// SetEnabled returns a providers file with one provider switched on or off. It edits the
// text in place, so that comments, order and layout stay as they are.
func SetEnabled(path string, content []byte, provider string, enabled bool) ([]byte, error) {
	file, err := parser.ParseFile(path, content)
	if err != nil {
		return nil, err
	}
	value := strconv.FormatBool(enabled)
	node, missing := deepest(file, []string{"providers", provider, "enabled"})
	if len(missing) == 0 {
		return slices.Concat(content[:node.Pos().Offset()], []byte(value), content[node.End().Offset():]), nil
	}
	object, ok := node.(*ast.StructLit)
	if filepath.Ext(path) != ".json" || !ok {
		if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
			content = append(slices.Clone(content), '\n')
		}
		return fmt.Appendf(slices.Clone(content), "providers: %q: enabled: %s\n", provider, value), nil
	}
	field := fmt.Sprintf("%q: %s", missing[len(missing)-1], value)
	for _, label := range slices.Backward(missing[:len(missing)-1]) {
		field = fmt.Sprintf("%q: {%s}", label, field)
	}
	if len(object.Elts) > 0 {
		field += ","
	}
	at := object.Lbrace.Offset() + 1
	return slices.Concat(content[:at], []byte(field), content[at:]), nil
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
