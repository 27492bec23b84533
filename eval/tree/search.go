package tree

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"phax.dev/phax/eval/diag"
)

// search looks, in data that CUE has refused, for the slips that a person made. It asks
// CUE about each part, which gives one finding for one slip. It decides nothing: a breach
// that it does not find is still an error.
type search struct {
	found *diag.List
	// whole says that no other layer can hold what is missing.
	whole bool
}

// trail is the path to a node, spelled out only for an error.
type trail struct {
	parent *trail
	key    string
	// index counts a list's items from 1.
	index int
}

func (t *trail) String() string {
	switch {
	case t.parent == nil:
		return t.key
	case t.index > 0:
		return fmt.Sprintf("%s[%d]", t.parent, t.index-1)
	case t.parent.parent == nil:
		return t.key
	}
	return t.parent.String() + "." + t.key
}

func (x search) value(s *Schema, n *Node, at *trail) {
	switch {
	case !n.Valid():
		// It was reported in its layer.
	case s.kind()&n.kind == 0:
		s.reject(n, at.String(), x.found)
	case n.IsStruct():
		x.fields(s, n, at)
	case n.IsList() && s.open().item != nil && len(n.children) > 0:
		for i, item := range n.children {
			x.value(s.item, item, &trail{parent: at, index: i + 1})
		}
	case !s.allows(n):
		s.reject(n, at.String(), x.found)
	}
}

func (x search) fields(declared *Schema, n *Node, at *trail) {
	s, agreed := declared.open(), []*Node(nil)
	if !x.found.Long() && declared.mayDependOn(n) {
		s, agreed = declared.narrow(n)
	}
	for _, child := range n.children {
		path := &trail{parent: at, key: child.Key}
		isAgreed := slices.Contains(agreed, child)
		field := s.Field(child.Key)
		switch {
		case !child.Valid():
		case isAgreed && (field == nil || child.isScalar()):
		case field != nil && child.isScalar() && declared.Field(child.Key).refuses(child):
			// The declaration has the wording, and all the forms' choices.
			declared.Field(child.Key).reject(child, path.String(), x.found)
		case field != nil:
			x.value(field, child, path)
		case s.undecided:
		case len(s.patterns) > 0:
			s.patterns[0].label.reject(String(child.KeyPos(), child.Key), "a key of "+at.String(), x.found)
			x.value(s.patterns[0], child, path)
		default:
			x.unknown(s, n, child, at)
		}
	}
	if x.whole {
		x.missing(s, n, at)
	}
}

func (s *Schema) refuses(n *Node) bool { return s != nil && !s.allows(n) }

func (x search) unknown(s *Schema, n, child *Node, at *trail) {
	meant := s.nearestField(child.Key)
	d := x.found.Errorf(child.KeyPos(), "%s has no field %s", at, clip(Quote(child.Key))).Suggest(meant)
	if meant == "" && at.parent == nil && strings.HasSuffix(d.File, ".cue") {
		d.Message += "; start the name of a field of your own with _"
	}
	child.refuse()
	// The field that was meant is then not reported as missing.
	if n.Get(meant) == nil {
		child.Key = meant
	}
}

// missing reports the required fields that n lacks. It adds the defaults, for the checks that come after.
func (x search) missing(s *Schema, n *Node, at *trail) {
	for _, field := range s.fields {
		if field.presence == cue.OptionalConstraint || n.Get(field.key) != nil {
			continue
		}
		value := field.fallback()
		if value == nil {
			x.found.Errorf(n.KeyPos(), "%s lacks the field "+field.key, at)
		} else if value.IsStruct() {
			x.missing(field.open(), value, &trail{parent: at, key: field.key})
		}
		n.With(field.key, value)
	}
}

// fallback returns the value of a field that is left out, or nil if it must be given.
func (s *Schema) fallback() *Node {
	if s.presence == cue.RequiredConstraint {
		return nil
	}
	if s.kind() == cue.StructKind {
		return Struct(Builtin)
	}
	return builtinNode(s.value)
}
