package schemas_test

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/ast/astutil"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
	cueschema "cuelang.org/go/encoding/jsonschema"
	"github.com/google/jsonschema-go/jsonschema"

	"phax.dev/phax/schemas"
)

// parse returns all the definitions as one file.
func parse(t *testing.T) *ast.File {
	names, err := fs.Glob(schemas.Files, "*.cue")
	check(t, err)
	rules, err := fs.Glob(schemas.Files, "rules/*.cue")
	check(t, err)
	all := &ast.File{}
	for _, name := range append(names, rules...) {
		text, err := schemas.Files.ReadFile(name)
		check(t, err)
		file, err := parser.ParseFile(name, text, parser.ParseComments)
		check(t, err)
		all.Decls = append(all.Decls, file.Decls[len(file.Preamble()):]...)
	}
	return all
}

func compile(t *testing.T, file *ast.File) cue.Value {
	text, err := format.Node(file)
	check(t, err)
	v := cuecontext.New().CompileBytes(text)
	check(t, v.Validate())
	return v
}

// plainDefinitions spells out the two things that CUE's generator gets wrong: it closes an
// embedded definition against its neighbours, and drops a pattern that is not a regular expression.
func plainDefinitions(t *testing.T) cue.Value {
	file, named := parse(t), map[string]ast.Expr{}
	for _, decl := range file.Decls {
		if field, ok := decl.(*ast.Field); ok {
			named[field.Label.(*ast.Ident).Name] = field.Value
		}
	}
	astutil.Apply(file, func(c astutil.Cursor) bool {
		switch n := c.Node().(type) {
		case *ast.StructLit:
			n.Elts = spellOut(n.Elts, named)
		case *ast.Field:
			if pattern, ok := n.Label.(*ast.ListLit); ok {
				if name, ok := pattern.Elts[0].(*ast.Ident); ok && named[name.Name] != nil {
					pattern.Elts[0] = &ast.UnaryExpr{Op: token.MAT, X: ast.NewString(asRegexp(t, name, named))}
				}
			}
		}
		return true
	}, nil)
	return compile(t, file)
}

func spellOut(decls []ast.Decl, named map[string]ast.Expr) (plain []ast.Decl) {
	for _, decl := range decls {
		if embedded, ok := decl.(*ast.EmbedDecl); ok {
			plain = append(plain, spellOut(named[embedded.Expr.(*ast.Ident).Name].(*ast.StructLit).Elts, named)...)
		} else {
			plain = append(plain, decl)
		}
	}
	return plain
}

// asRegexp returns a regular expression for the strings that e allows. Of a conjunction it takes the first part.
func asRegexp(t *testing.T, e ast.Expr, named map[string]ast.Expr) string {
	text := func(e ast.Expr) string {
		s, err := literal.Unquote(e.(*ast.BasicLit).Value)
		check(t, err)
		return s
	}
	switch e := e.(type) {
	case *ast.Ident:
		return asRegexp(t, named[e.Name], named)
	case *ast.UnaryExpr:
		return text(e.X)
	case *ast.BinaryExpr:
		if e.Op == token.OR {
			return asRegexp(t, e.X, named) + "|" + asRegexp(t, e.Y, named)
		}
		return asRegexp(t, e.X, named)
	}
	return "^" + regexp.QuoteMeta(text(e)) + "$"
}

func generate(t *testing.T, plain cue.Value, name, definition string) []byte {
	expr, err := cueschema.Generate(plain.LookupPath(cue.ParsePath(definition)), nil)
	check(t, err)
	text, err := cuecontext.New().BuildExpr(expr).MarshalJSON()
	check(t, err)
	var schema jsonschema.Schema
	check(t, json.Unmarshal(text, &schema))
	schema.Title = "phax " + name
	// A user's entry is merged over a built-in one, and only the two together must be complete.
	if provider := schema.Defs["Provider"]; provider != nil {
		provider.Required = nil
	}
	text, err = json.MarshalIndent(&schema, "", "  ")
	check(t, err)
	return append(text, '\n')
}
