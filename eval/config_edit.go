package eval

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"phax.dev/phax/eval/diag"
)

// ConfigFile returns the path, which need not exist, of the repository's configuration, or of this checkout's own.
func (p *Project) ConfigFile(local bool) string {
	stems := layerStems(p.Root)
	stem := stems[0]
	if local {
		stem = stems[len(stems)-1]
	}
	return cmp.Or(findFile(stem, new(diag.List)), stem+".cue")
}

// SetField returns a CUE or JSON file with one field set to a literal. It edits the
// text in place, so that comments, order and layout stay as they are.
func SetField(path string, content []byte, labels []string, literal string) ([]byte, error) {
	file, err := parser.ParseFile(path, content)
	if err != nil {
		return nil, err
	}
	node, missing := deepest(file, labels)
	if len(missing) == 0 {
		return slices.Concat(content[:node.Pos().Offset()], []byte(literal), content[node.End().Offset():]), nil
	}
	object, ok := node.(*ast.StructLit)
	if filepath.Ext(path) != ".json" || !ok {
		return appendField(content, labels, literal), nil
	}
	field := fmt.Sprintf("%q: %s", missing[len(missing)-1], literal)
	for _, label := range slices.Backward(missing[:len(missing)-1]) {
		field = fmt.Sprintf("%q: {%s}", label, field)
	}
	at := object.Lbrace.Offset() + 1
	if len(object.Elts) > 0 {
		// It comes last, set off as the first field is.
		field = "," + cmp.Or(string(content[at:object.Elts[0].Pos().Offset()]), " ") + field
		at = object.Elts[len(object.Elts)-1].End().Offset()
	}
	return slices.Concat(content[:at], []byte(field), content[at:]), nil
}

func appendField(content []byte, labels []string, literal string) []byte {
	newline := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	var line strings.Builder
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		line.WriteString(newline)
	}
	for _, label := range labels {
		if ast.StringLabelNeedsQuoting(label) {
			label = fmt.Sprintf("%q", label)
		}
		line.WriteString(label + ": ")
	}
	return slices.Concat(content, []byte(line.String()+literal+newline))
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
