package tree

import (
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"phax.dev/phax/eval/diag"
)

// FromCUE returns the data of v, which is the content of file.
// The error is CUE's, for a value that is in conflict or not concrete.
func FromCUE(file string, v cue.Value) (*Node, error) {
	n, err := fromCUE(v)
	if err != nil {
		if all := v.Validate(cue.Concrete(true)); all != nil {
			return nil, all
		}
		return nil, err
	}
	n.pos = diag.Pos{File: file, Line: 1, Column: 1}
	return n, nil
}

func fromCUE(v cue.Value) (*Node, error) {
	n := &Node{value: v, kind: v.Kind()}
	if n.kind == cue.BottomKind {
		v, _ = v.Default()
		n.kind = v.Kind()
	}
	switch n.kind {
	case cue.StringKind:
		text, err := v.String()
		n.text = text
		return n, err
	case cue.StructKind:
		fields, err := v.Fields()
		if err != nil {
			return nil, err
		}
		return n, n.collect(fields)
	case cue.ListKind:
		items, err := v.List()
		if err != nil {
			return nil, err
		}
		return n, n.collect(&items)
	}
	text, err := v.MarshalJSON()
	n.text = string(text)
	return n, err
}

func (n *Node) collect(it *cue.Iterator) error {
	for it.Next() {
		child, err := fromCUE(it.Value())
		if err != nil {
			return err
		}
		if n.kind == cue.StructKind {
			child.Key = it.Selector().Unquoted()
		}
		n.children = append(n.children, child)
	}
	return nil
}

// syntax returns the node as CUE. One that was refused stands for any value.
func (n *Node) syntax() ast.Expr {
	switch n.kind {
	case cue.StructKind:
		fields := &ast.StructLit{}
		for _, child := range n.children {
			fields.Elts = append(fields.Elts, &ast.Field{Label: ast.NewString(child.Key), Value: child.syntax()})
		}
		return fields
	case cue.ListKind:
		items := &ast.ListLit{}
		for _, child := range n.children {
			items.Elts = append(items.Elts, child.syntax())
		}
		return items
	case cue.StringKind:
		return ast.NewString(n.text)
	case cue.BytesKind:
		return ast.NewLit(token.STRING, "'"+strings.Trim(n.text, `"`)+"'")
	case cue.IntKind:
		return ast.NewLit(token.INT, n.text)
	case cue.FloatKind:
		return ast.NewLit(token.FLOAT, n.text)
	case cue.BoolKind:
		return ast.NewBool(n.Bool())
	case cue.NullKind:
		return ast.NewNull()
	}
	return ast.NewIdent("_")
}
