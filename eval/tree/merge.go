package tree

import "slices"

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
