package eval

import (
	"fmt"
	"reflect"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/tree"
)

// decode sets a value of package dag from data that CUE has judged. What the data
// leaves out keeps its value, so a caller gives a default by setting it first.
//
// A field is read from its JSON key. Two tags change that:
//
//	from:"a.b"   it is read from that path; with "-" it is left to the caller
//	as:"paths"   it lists paths in the repository, which are checked and cleaned
func decode[T any](c *compiler, n *tree.Node, target *T) {
	c.decodeValue(n, reflect.ValueOf(target).Elem())
}

// binding says where in the data a field of a struct is read from.
type binding struct {
	index   []int
	path    []string
	asPaths bool
}

// bind returns the bindings of a struct's fields, with those of the structs that it embeds.
func bind(t reflect.Type) []binding {
	var all []binding
	for _, field := range reflect.VisibleFields(t) {
		from, tagged := field.Tag.Lookup("from")
		if !tagged {
			from, _, _ = strings.Cut(field.Tag.Get("json"), ",")
		}
		if !field.Anonymous && from != "-" {
			asPaths := field.Tag.Get("as") == "paths"
			all = append(all, binding{index: field.Index, path: strings.Split(from, "."), asPaths: asPaths})
		}
	}
	return all
}

func (c *compiler) decodeValue(n *tree.Node, v reflect.Value) {
	if !n.Valid() {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *dag.Command:
		*target = c.command(n)
	case *dag.Duration:
		_ = target.UnmarshalText([]byte(n.Text())) // the schema admits only durations
	default:
		c.decodeByKind(n, v)
	}
}

func (c *compiler) decodeByKind(n *tree.Node, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(n.Text())
	case reflect.Bool:
		v.SetBool(n.Bool())
	case reflect.Int:
		v.SetInt(int64(n.Number()))
	case reflect.Float64:
		v.SetFloat(n.Number())
	case reflect.Slice:
		c.decodeList(n.All(), v)
	case reflect.Struct:
		c.decodeStruct(n, v)
	default:
		panic(fmt.Sprintf("eval cannot decode a %s", v.Type()))
	}
}

// decodeList leaves an empty list nil.
func (c *compiler) decodeList(items []*tree.Node, v reflect.Value) {
	v.SetZero()
	v.Grow(len(items))
	v.SetLen(len(items))
	for i, item := range items {
		c.decodeValue(item, v.Index(i))
	}
}

func (c *compiler) decodeStruct(n *tree.Node, v reflect.Value) {
	bindings, known := c.bindings[v.Type()]
	if !known {
		bindings = bind(v.Type())
		c.bindings[v.Type()] = bindings
	}
	for _, b := range bindings {
		data := n.Get(b.path...)
		switch {
		case data == nil:
		case b.asPaths:
			v.FieldByIndex(b.index).Set(reflect.ValueOf(c.paths(data)))
		default:
			c.decodeValue(data, v.FieldByIndex(b.index))
		}
	}
}
