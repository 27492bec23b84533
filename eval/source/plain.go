package source

import (
	"errors"
	"io/fs"
	"os"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"phax.dev/phax/eval/diag"
)

// maxPlainSize keeps a file short of where CUE's cost grows faster than the text.
const maxPlainSize = 32 << 10

// Plain reports whether evaluating path is sure to end soon: there is no such file,
// or it is small and holds only literals.
func Plain(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	// A pipe gives its text only once.
	if !info.Mode().IsRegular() || info.Size() > maxPlainSize {
		return false
	}
	text, _ := Read(path, new(diag.List))
	file, err := parser.ParseFile(path, text)
	return err == nil && Literal(file)
}

// Literal reports whether a piece of syntax only spells data out. Without references,
// operators and attributes, its value is no larger than its text.
func Literal(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BasicLit, *ast.Package:
		return true
	case *ast.File:
		return allLiteral(n.Decls)
	case *ast.StructLit:
		return allLiteral(n.Elts)
	case *ast.ListLit:
		return allLiteral(n.Elts)
	case *ast.EmbedDecl:
		return Literal(n.Expr)
	case *ast.Field:
		_, bare := n.Label.(*ast.Ident)
		_, quoted := n.Label.(*ast.BasicLit)
		return (bare || quoted) && len(n.Attrs) == 0 && Literal(n.Value)
	}
	return false
}

func allLiteral[N ast.Node](nodes []N) bool {
	for _, node := range nodes {
		if !Literal(node) {
			return false
		}
	}
	return true
}
