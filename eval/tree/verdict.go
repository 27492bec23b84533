package tree

import (
	"slices"

	"cuelang.org/go/cue"

	"phax.dev/phax/eval/diag"
)

// Builtin is the position of a default.
var Builtin = diag.Pos{File: "built-in"}

// Complete has CUE judge n as a whole, and adds the schema's defaults to it. If CUE refuses, it
// reports where and empties those values. name is how messages refer to n.
func (s *Schema) Complete(n *Node, name string, found *diag.List) {
	s.CompleteWith(n, name, found, func() {})
}

// CompleteWith is Complete for a caller that has better words for some breaches.
// It calls explain only if CUE refuses n.
func (s *Schema) CompleteWith(n *Node, name string, found *diag.List, explain func()) {
	unified := s.unify(n)
	verdict := unified.Validate(cue.Concrete(true))
	if verdict == nil {
		n.addDefaults(unified)
		return
	}
	root := &trail{key: name}
	search{found: found, whole: true}.value(s, n, root)
	explain()
	// CUE's own words are the last resort, since one slip can give many of its errors.
	if !found.Failed() {
		s.quote(verdict, n, root, found)
	}
}

// CheckLayer has CUE judge layer as laid over base, and reports what is wrong in it. Fields may
// be missing, since a later layer may hold them. The last merge must go through Complete.
func (s *Schema) CheckLayer(base, layer *Node, name string, found *diag.List) {
	isEmpty := layer.IsStruct() && len(layer.children) == 0
	if !isEmpty && s.unify(s.Merge(base, layer)).Validate() != nil {
		search{found: found}.value(s, layer, &trail{key: name})
	}
}

func (s *Schema) unify(n *Node) cue.Value { return s.value.FillPath(cue.Path{}, n.syntax()) }

// allows asks CUE whether n is free of conflict with the schema.
func (s *Schema) allows(n *Node) bool {
	key := n.text
	if n.kind != cue.StringKind {
		key = "\x00" + n.JSON()
	}
	verdict, ok := s.verdicts[key]
	if !ok {
		verdict = s.unify(n).Validate() == nil
		if s.verdicts == nil {
			s.verdicts = map[string]bool{}
		}
		s.verdicts[key] = verdict
	}
	return verdict
}

// addDefaults gives n what unified, its valid instance, has besides.
func (n *Node) addDefaults(unified cue.Value) {
	if !n.holdsStruct() {
		return
	}
	unified, _ = unified.Default()
	if n.IsList() {
		items, _ := unified.List()
		for _, item := range n.children {
			items.Next()
			item.addDefaults(items.Value())
		}
		return
	}
	given := make(map[string]*Node, len(n.children))
	for _, child := range n.children {
		given[child.Key] = child
	}
	fields, _ := unified.Fields()
	for fields.Next() {
		key := fields.Selector().Unquoted()
		if child := given[key]; child != nil {
			child.addDefaults(fields.Value())
		} else {
			n.With(key, builtinNode(fields.Value()))
		}
	}
}

// holdsStruct reports whether n is a struct or has one inside. Nothing else can lack a field.
func (n *Node) holdsStruct() bool {
	return n.IsStruct() || slices.ContainsFunc(n.children, (*Node).holdsStruct)
}

// builtinNode returns a value of the schema's as a default, or nil if it is not concrete.
func builtinNode(v cue.Value) *Node {
	n, err := fromCUE(v)
	if err != nil {
		return nil
	}
	n.Place(Builtin)
	return n
}
