package tree

import (
	"slices"

	"cuelang.org/go/cue"
)

// Schema is a CUE definition. CUE judges data against the whole of it. It is taken
// apart, on demand, only to merge layers and to find the words for an error.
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
	// undecided says that a struct's fields are not known yet, as when it has several forms.
	undecided bool
	wanted    string
	verdicts  map[string]bool
}

// NewSchema returns the schema for a definition.
func NewSchema(definition cue.Value) *Schema { return &Schema{value: definition} }

// open takes the schema apart, once, and returns it.
func (s *Schema) open() *Schema {
	if s.opened {
		return s
	}
	s.opened = true
	var structs, items []cue.Value
	for _, v := range s.choices() {
		switch kindOf(v) {
		case cue.ListKind:
			if item := v.LookupPath(cue.MakePath(cue.AnyIndex)); item.Exists() && !startsFixed(v) {
				items = append(items, item)
			}
		case cue.StructKind:
			structs = append(structs, v)
		}
	}
	if len(items) == 1 {
		s.item = NewSchema(items[0])
	}
	if len(structs) == 1 {
		s.openStruct(structs[0])
	}
	s.undecided = len(s.fields)+len(s.patterns) == 0
	return s
}

func (s *Schema) kind() cue.Kind { return kindOf(s.value) }

// kindOf returns the kinds that v may allow. CUE gives none for a constraint that waits for data.
func kindOf(v cue.Value) cue.Kind {
	if kind := v.IncompleteKind(); kind != cue.BottomKind {
		return kind
	}
	fields, err := v.Fields(cue.Optional(true))
	if err == nil && fields.Next() && fields.Selector().IsString() {
		return cue.StructKind
	}
	return cue.TopKind
}

// startsFixed reports whether a list's first items have constraints of their own, as in [string, ...int].
func startsFixed(list cue.Value) bool { return list.LookupPath(cue.MakePath(cue.Index(0))).Exists() }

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
		if pattern.label.allows(&Node{kind: cue.StringKind, text: key}) {
			return pattern
		}
	}
	return nil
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
