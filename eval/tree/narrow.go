package tree

import (
	"slices"

	"cuelang.org/go/cue"
)

// maxNarrowed bounds the fields of a struct that narrow tries one by one.
const maxNarrowed = 64

// mayDependOn reports whether some of n's fields could change what the schema says of the others.
// That is worth asking if it has several forms, or seems to refuse a field.
func (s *Schema) mayDependOn(n *Node) bool {
	isMap := len(s.patterns) > 0 && len(s.fields) == 0
	if isMap || len(n.children) > maxNarrowed {
		return false
	}
	return s.undecided || slices.ContainsFunc(n.children, func(child *Node) bool {
		field := s.Field(child.Key)
		return field == nil || child.isScalar() && !field.allows(child)
	})
}

// narrow returns the schema once it knows those of n's fields that agree with it and with
// each other, and those fields. They choose among its forms, and settle bounds on other fields.
func (s *Schema) narrow(n *Node) (narrowed *Schema, agreed []*Node) {
	// A string is the likeliest tag, and a wrong field before it must not choose the form.
	var texts, others []*Node
	for _, child := range n.children {
		if child.kind == cue.StringKind {
			texts = append(texts, child)
		} else if child.Valid() && (child.isScalar() || s.undecided) {
			others = append(others, child)
		}
	}
	unified := s.value
	// A field may be allowed only once a later one is known, so each gets a second try.
	for _, child := range slices.Concat(texts, others, texts, others) {
		if slices.Contains(agreed, child) {
			continue
		}
		tried := append(slices.Clone(agreed), child)
		v := s.unify(&Node{kind: cue.StructKind, children: tried})
		if v.Validate() == nil {
			unified, agreed = v, tried
		}
	}
	return NewSchema(unified).open(), agreed
}
