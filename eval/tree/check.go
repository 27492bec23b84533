package tree

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"phax.dev/phax/eval/diag"
)

// Check reports where n breaks the schema, and empties those values. It lets fields
// be missing, since another layer may hold them. name is how messages refer to n.
func (s *Schema) Check(n *Node, name string, found *diag.List) {
	s.check(n, &trail{key: name}, found)
}

// trail is the path to a node, spelled out only for an error.
type trail struct {
	parent *trail
	key    string
	index  int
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

func (s *Schema) check(n *Node, at *trail, found *diag.List) {
	if s.value.IncompleteKind()&n.kind != 0 {
		if n.IsStruct() || n.IsList() {
			s.open()
		}
		if n.IsStruct() && len(s.fields)+len(s.patterns) > 0 {
			s.checkFields(n, at, found)
			return
		}
		if n.IsList() && s.item != nil && len(n.children) > 0 {
			for i, item := range n.children {
				s.item.check(item, &trail{parent: at, index: i + 1}, found)
			}
			return
		}
		if s.accepts(n) {
			return
		}
	}
	s.reject(n, at.String(), found)
	n.refuse()
}

func (s *Schema) checkFields(n *Node, at *trail, found *diag.List) {
	for _, child := range n.children {
		field := s.Field(child.Key)
		if field == nil && len(s.patterns) > 0 {
			field = s.patterns[0]
			field.label.reject(String(child.KeyPos(), child.Key), "a key of "+at.String(), found)
		}
		if field != nil {
			field.check(child, &trail{parent: at, key: child.Key}, found)
			continue
		}
		meant := s.nearestField(child.Key)
		d := found.Errorf(child.KeyPos(), "%s has no field %s", at, clip(Quote(child.Key))).Suggest(meant)
		if meant == "" && at.parent == nil && strings.HasSuffix(d.File, ".cue") {
			d.Message += "; start the name of a field of your own with _"
		}
		child.refuse()
		// The field that was meant is then not reported as missing.
		if n.Get(meant) == nil {
			child.Key = meant
		}
	}
}

func (n *Node) refuse() { n.kind, n.text, n.children = cue.BottomKind, "", nil }

// Complete adds the schema's defaults to a checked node, and reports the required fields that it lacks.
func (s *Schema) Complete(n *Node, name string, found *diag.List) {
	s.complete(n, &trail{key: name}, found)
}

// Builtin is the position of a default.
var Builtin = diag.Pos{File: "built-in"}

func (s *Schema) complete(n *Node, at *trail, found *diag.List) {
	if !n.IsStruct() && !n.IsList() {
		return
	}
	s.open()
	for _, field := range s.fields {
		if !n.IsStruct() || field.presence == cue.OptionalConstraint || n.Get(field.key) != nil {
			continue
		}
		value := field.fallback()
		if value == nil {
			found.Errorf(n.KeyPos(), "%s lacks the field "+field.key, at)
		}
		n.With(field.key, value)
	}
	for i, child := range n.children {
		if len(child.children) == 0 && !child.IsStruct() {
			continue
		}
		if n.IsList() && s.item != nil {
			s.item.complete(child, &trail{parent: at, index: i + 1}, found)
		} else if field := s.Field(child.Key); field != nil {
			field.complete(child, &trail{parent: at, key: child.Key}, found)
		}
	}
}

// fallback returns the value of a field that is left out, or nil if it must be given.
func (s *Schema) fallback() *Node {
	if s.presence == cue.RequiredConstraint {
		return nil
	}
	if s.value.IncompleteKind() == cue.StructKind {
		return Struct(Builtin)
	}
	n, err := fromCUE(s.value)
	if err != nil {
		return nil
	}
	n.Place(Builtin)
	return n
}

// Place sets the position of n and of all that it holds.
func (n *Node) Place(pos diag.Pos) {
	n.pos = pos
	for _, child := range n.children {
		child.Place(pos)
	}
}

// Merge returns over laid on base: structs merge, a list marked @merge(add) adds
// up, and any other value replaces the one below it. Neither is changed.
func (s *Schema) Merge(base, over *Node) *Node {
	switch {
	case base == nil:
		return over
	case !over.Valid():
		return base
	case base.IsList() && over.IsList() && attribute(s.value, "merge", 0) == "add":
		sum, seen := List(over.Pos()), map[string]bool{}
		sum.Key = over.Key
		for _, item := range slices.Concat(base.children, over.children) {
			if text := item.JSON(); !seen[text] {
				seen[text] = true
				sum.children = append(sum.children, item)
			}
		}
		return sum
	case !base.IsStruct() || !over.IsStruct():
		return over
	}
	merged := *over
	merged.children = slices.Clone(base.children)
	for _, child := range over.children {
		i := slices.IndexFunc(merged.children[:len(base.children)], func(c *Node) bool { return c.Key == child.Key })
		if i < 0 {
			merged.children = append(merged.children, child)
		} else if field := s.Field(child.Key); field != nil {
			merged.children[i] = field.Merge(merged.children[i], child)
		}
	}
	return &merged
}
