package artifact

import (
	"fmt"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// syntax says where a file holds its status and record, and how to add them.
type syntax struct {
	fields map[string]field
	// format spells a field from its key and value. A new one goes at offset, inside wrap if that is set.
	format, wrap string
	offset       int
	json         bool
}

// field spans whole lines where it has them to itself.
type field struct {
	value      *tree.Node
	comment    string
	start, end int
}

// set returns text with a field replaced, added or, for no value, removed.
func (s syntax) set(text, key, value string) string {
	old, present := s.fields[key]
	line := ""
	if value != "" {
		line = fmt.Sprintf(s.format, key, strings.TrimSpace(value+" "+old.comment))
	}
	if !present {
		old.start, old.end = s.offset, s.offset
		if s.wrap != "" && line != "" {
			line = fmt.Sprintf(s.wrap, line)
		}
	}
	before, after := text[:old.start], text[old.end:]
	if before != "" && !strings.HasSuffix(before, "\n") && (present || line != "") {
		line = "\n" + line
	}
	before += line
	// JSON takes no comma after its last field.
	kept, ok := strings.CutSuffix(strings.TrimRight(before, " \t\n"), ",")
	if ok && s.json && strings.TrimSpace(after) == "}" {
		before = kept + "\n"
	}
	return before + after
}

func isLifecycle(key string) bool { return key == "status" || key == "approved" || key == "sourceSpec" }

func markdownSyntax(path, text string, found *diag.List) syntax {
	front := markdown.ReadFront(path, text, found)
	s := syntax{fields: map[string]field{}, format: "%s: %s\n", offset: front.End}
	if front.Body == 0 {
		s.wrap = "---\n%s---\n\n"
	}
	for _, f := range front.Fields {
		if name := f.Name(); isLifecycle(name) {
			s.fields[name] = field{f.Data(), f.Comment, f.Start, f.End}
		}
	}
	return s
}

func cueSyntax(path, text string, found *diag.List) syntax {
	s := syntax{fields: map[string]field{}, format: "%s: %s\n", offset: len(text)}
	file := source.Parse(path, text, found)
	if file == nil {
		return s
	}
	decls := file.Decls
	// A file of JSON is one struct.
	if len(decls) == 1 {
		if embed, ok := decls[0].(*ast.EmbedDecl); ok {
			if object, ok := embed.Expr.(*ast.StructLit); ok {
				decls = object.Elts
				s.format = "  %q: %s,\n"
				s.offset = lineEnd(text, object.Lbrace.Offset()+1)
				s.json = true
			}
		}
	}
	for _, decl := range decls {
		f, ok := decl.(*ast.Field)
		if !ok {
			continue
		}
		name, _, _ := ast.LabelName(f.Label)
		if !isLifecycle(name) {
			continue
		}
		value := literalValue(path, f.Value)
		if _, again := s.fields[name]; again || value == nil {
			found.Errorf(tree.Position(f.Pos()),
				"the lifecycle reads and edits the text, so %s must be written once, as a plain value", name)
			continue
		}
		value.Place(tree.Position(f.Value.Pos()))
		start := len(strings.TrimRight(text[:f.Pos().Offset()], " \t"))
		end, comment := lineEnd(text, f.End().Offset()), ""
		if name == "status" && !s.json && text[end-1] != '\n' && strings.HasPrefix(text[end:], "//") {
			comment, _, _ = strings.Cut(text[end:], "\n")
			end = lineEnd(text, end+len(comment))
		}
		s.fields[name] = field{value, comment, start, end}
	}
	return s
}

// literalValue returns the data that expr spells out, or nil. Anything else is left unevaluated, as it could run away.
func literalValue(path string, expr ast.Expr) *tree.Node {
	if !source.Literal(expr) {
		return nil
	}
	value, _ := tree.FromCUE(path, cuecontext.New().BuildExpr(expr))
	return value
}

// lineEnd moves offset past a comma and the end of the line, if nothing else is in between.
func lineEnd(text string, offset int) int {
	rest := strings.TrimPrefix(strings.TrimLeft(text[offset:], " \t"), ",")
	return len(text) - len(strings.TrimPrefix(strings.TrimLeft(rest, " \t"), "\n"))
}
