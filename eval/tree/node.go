// Package tree holds the data of a file with the position of every value, has CUE
// judge it, and words what is wrong. Every front end ends here, so all share one schema.
package tree

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"phax.dev/phax/eval/diag"
)

// Node is a concrete value. A nil Node is an absent one, and reads as empty.
// So does one that a schema refused, which lets later checks go on without echoing its error.
type Node struct {
	// Key is the node's label in its struct.
	Key  string
	kind cue.Kind
	// text is a string's value, or another scalar's JSON.
	text     string
	children []*Node
	// Positions cost time to look up in CUE, so value is asked only for an error.
	value cue.Value
	pos   diag.Pos
}

// String returns a string node.
func String(pos diag.Pos, text string) *Node {
	return &Node{kind: cue.StringKind, text: text, pos: pos}
}

// Int returns a number node.
func Int(pos diag.Pos, n int) *Node {
	return &Node{kind: cue.IntKind, text: strconv.Itoa(n), pos: pos}
}

// List returns a list node.
func List(pos diag.Pos, items ...*Node) *Node {
	return &Node{kind: cue.ListKind, children: items, pos: pos}
}

// Struct returns an empty struct node.
func Struct(pos diag.Pos) *Node { return &Node{kind: cue.StructKind, pos: pos} }

// With adds a field to a struct, unless value is absent, and returns the struct.
func (n *Node) With(key string, value *Node) *Node {
	if value != nil {
		field := *value
		field.Key = key
		n.children = append(n.children, &field)
	}
	return n
}

// Get returns the field at a path of labels.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		i := slices.IndexFunc(n.All(), func(c *Node) bool { return c.Key == key })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// All returns a list's items or a struct's fields.
func (n *Node) All() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// InBatches calls f once for each batch of a struct's fields, during which the struct has only those.
// For any other node it calls f once.
func (n *Node) InBatches(size int, f func()) {
	if !n.IsStruct() || len(n.children) <= size {
		f()
		return
	}
	all := n.children
	for batch := range slices.Chunk(all, size) {
		n.children = batch
		f()
	}
	n.children = all
}

// Keys returns a struct's labels.
func (n *Node) Keys() []string {
	var keys []string
	for _, c := range n.All() {
		keys = append(keys, c.Key)
	}
	return keys
}

// Valid reports whether the node is there and was not refused.
func (n *Node) Valid() bool { return n != nil && n.kind != cue.BottomKind }

// IsList reports whether the node is a list.
func (n *Node) IsList() bool { return n != nil && n.kind == cue.ListKind }

// IsStruct reports whether the node is a struct.
func (n *Node) IsStruct() bool { return n != nil && n.kind == cue.StructKind }

func (n *Node) isScalar() bool { return !n.IsList() && !n.IsStruct() }

func (n *Node) refuse() { n.kind, n.text, n.children = cue.BottomKind, "", nil }

// Text returns a scalar as text.
func (n *Node) Text() string {
	if n == nil || n.kind == cue.NullKind {
		return ""
	}
	return n.text
}

// Texts returns the items of a list as text.
func (n *Node) Texts() []string {
	var texts []string
	for _, c := range n.All() {
		texts = append(texts, c.text)
	}
	return texts
}

// Number returns a number's value.
func (n *Node) Number() float64 {
	f, _ := strconv.ParseFloat(n.Text(), 64)
	return f
}

// Bool returns a bool's value.
func (n *Node) Bool() bool { return n.Text() == "true" }

// KeyPos returns where the node's field starts.
func (n *Node) KeyPos() diag.Pos {
	if n.pos.File != "" {
		return n.pos
	}
	return Position(n.value.Pos())
}

// Pos returns where the node's value starts.
func (n *Node) Pos() diag.Pos {
	if field, ok := n.value.Source().(*ast.Field); ok && n.pos.File == "" && field.Value.Pos().IsValid() {
		return Position(field.Value.Pos())
	}
	return n.KeyPos()
}

// Position converts a position in CUE.
func Position(p token.Pos) diag.Pos {
	at := p.Position()
	return diag.Pos{File: at.Filename, Line: at.Line, Column: at.Column}
}

// MarshalJSON implements json.Marshaler, and keeps the order of fields.
func (n *Node) MarshalJSON() ([]byte, error) { return n.appendJSON(nil), nil }

// JSON returns the node as compact JSON, which is CUE too.
func (n *Node) JSON() string { return string(n.appendJSON(nil)) }

func (n *Node) appendJSON(b []byte) []byte {
	switch {
	case !n.Valid():
		return append(b, "null"...)
	case n.kind == cue.StringKind:
		return append(b, Quote(n.text)...)
	case n.isScalar():
		return append(b, n.text...)
	}
	brackets := "[]"
	if n.IsStruct() {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, c := range n.children {
		if i > 0 {
			b = append(b, ',')
		}
		if n.IsStruct() {
			b = append(append(b, Quote(c.Key)...), ':')
		}
		b = c.appendJSON(b)
	}
	return append(b, brackets[1])
}

// Quote returns text as a string of JSON and CUE.
func Quote(text string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

// Decode fills target from a checked node.
func Decode[T any](n *Node, target *T) error { return json.Unmarshal(n.appendJSON(nil), target) }

// Place sets the position of n and of all that it holds.
func (n *Node) Place(pos diag.Pos) {
	// The value would keep all of its evaluation in memory.
	n.pos, n.value = pos, cue.Value{}
	for _, child := range n.children {
		child.Place(pos)
	}
}
