package tree

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
)

// Schema is a CUE definition, taken apart on demand. Checking data part by part, and
// not by one unification, gives one error for one slip and evaluates each part of the
// definition once, however many phases use it. So a definition has to be structural:
// no field's constraint may depend on another field.
type Schema struct {
	value cue.Value
	// key is the label and presence the mark (?, ! or none) of the field that this describes.
	key      string
	presence cue.SelectorType
	// label constrains the labels of a pattern's fields.
	label *Schema

	opened   bool
	fields   []*Schema
	patterns []*Schema
	item     *Schema
	wanted   string
	verdicts map[string]bool
}

// NewSchema returns the schema for a definition.
func NewSchema(definition cue.Value) *Schema { return &Schema{value: definition} }

func (s *Schema) open() {
	if s.opened {
		return
	}
	s.opened = true
	for _, v := range s.choices() {
		switch v.IncompleteKind() {
		case cue.ListKind:
			if item := v.LookupPath(cue.MakePath(cue.AnyIndex)); item.Exists() {
				s.item = NewSchema(item)
			}
		case cue.StructKind:
			s.openStruct(v)
		}
	}
}

func (s *Schema) openStruct(v cue.Value) {
	fields, err := v.Fields(cue.Optional(true), cue.Patterns(true))
	for err == nil && fields.Next() {
		sel := fields.Selector()
		part := &Schema{value: fields.Value(), presence: sel.ConstraintType()}
		if part.presence == cue.PatternConstraint {
			part.label = NewSchema(sel.Pattern())
			s.patterns = append(s.patterns, part)
		} else {
			part.key = sel.Unquoted()
			s.fields = append(s.fields, part)
		}
	}
}

// choices returns the branches of a disjunction, or the value itself.
func (s *Schema) choices() []cue.Value { return branches(s.value, 0) }

// maxDepth ends the descent into an expression: Expr returns a plain value as its own operand.
const maxDepth = 4

func branches(v cue.Value, depth int) []cue.Value {
	_, hasDefault := v.Default()
	op, args := cue.Dereference(v).Expr()
	if depth == maxDepth || (op != cue.OrOp && (op != cue.NoOp || !hasDefault)) {
		return []cue.Value{v}
	}
	var all []cue.Value
	for _, arg := range args {
		all = append(all, branches(arg, depth+1)...)
	}
	return all
}

// Field returns the schema of a struct's field, or nil if there can be no such field.
func (s *Schema) Field(key string) *Schema {
	s.open()
	if i := slices.IndexFunc(s.fields, func(f *Schema) bool { return f.key == key }); i >= 0 {
		return s.fields[i]
	}
	for _, pattern := range s.patterns {
		if pattern.label.accepts(&Node{kind: cue.StringKind, text: key}) {
			return pattern
		}
	}
	return nil
}

// accepts asks CUE whether n is an instance of the schema.
func (s *Schema) accepts(n *Node) bool {
	key := n.text
	if n.kind != cue.StringKind {
		key = "\x00" + n.JSON()
	}
	verdict, ok := s.verdicts[key]
	if !ok {
		var v cue.Value
		if n.kind == cue.StringKind {
			v = s.value.FillPath(cue.Path{}, n.text)
		} else {
			v = s.value.Unify(cuecontext.New().CompileString(n.JSON()))
		}
		verdict = v.Validate(cue.Concrete(true)) == nil
		if s.verdicts == nil {
			s.verdicts = map[string]bool{}
		}
		s.verdicts[key] = verdict
	}
	return verdict
}

// attribute returns the argument of the field's attribute, or of the definition's that it refers to.
func attribute(v cue.Value, name string, depth int) string {
	attr := v.Attribute(name)
	if text, err := attr.String(0); err == nil || depth == maxDepth {
		return text
	}
	if root, path := v.ReferencePath(); root.Exists() {
		return attribute(root.LookupPath(path), name, depth+1)
	}
	_, args := v.Expr()
	for _, arg := range args {
		if text := attribute(arg, name, depth+1); text != "" {
			return text
		}
	}
	return ""
}
