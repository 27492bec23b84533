package stored

import (
	"slices"

	"github.com/valyala/fastjson"
)

// screen is a part of a JSON Schema, in a form that is quick to apply. What passes it is
// valid. It may hold back what is valid too, which costs only time.
type screen struct {
	// tests must all pass.
	tests []test
	// tags are the fields that have a few fixed values. They are tried first, to tell a union's forms apart.
	tags []test
}

type test func(*fastjson.Value) bool

var parsers fastjson.ParserPool

func (s *screen) passesText(text []byte) bool {
	parser := parsers.Get()
	defer parsers.Put(parser)
	v, err := parser.ParseBytes(text)
	return err == nil && s.passes(v)
}

func (s *screen) passes(v *fastjson.Value) bool {
	fails := func(t test) bool { return !t(v) }
	return !slices.ContainsFunc(s.tags, fails) && !slices.ContainsFunc(s.tests, fails)
}

func hasType(name string) test {
	return func(v *fastjson.Value) bool {
		switch v.Type() {
		case fastjson.TypeTrue, fastjson.TypeFalse:
			return name == "boolean"
		case fastjson.TypeNumber:
			if name == "integer" {
				_, err := v.Int64()
				return err == nil
			}
		}
		return name == v.Type().String()
	}
}

func isOneOf(values []*fastjson.Value) test {
	allowed := map[string]bool{}
	for _, v := range values {
		allowed[v.String()] = true
	}
	return func(v *fastjson.Value) bool { return allowed[v.String()] }
}

// As in JSON Schema, the tests below pass a value of a type that they do not concern.

func textTest(holds func([]byte) bool) test {
	return func(v *fastjson.Value) bool { return v.Type() != fastjson.TypeString || holds(v.GetStringBytes()) }
}

func numberTest(holds func(float64) bool) test {
	return func(v *fastjson.Value) bool { return v.Type() != fastjson.TypeNumber || holds(v.GetFloat64()) }
}

func hasField(key string) test {
	return func(v *fastjson.Value) bool { return v.Type() != fastjson.TypeObject || v.Exists(key) }
}

func fieldPasses(key string, s *screen) test {
	return func(v *fastjson.Value) bool { return !v.Exists(key) || s.passes(v.Get(key)) }
}

// fieldsPass takes the screen of each field from screenOf, which returns nil for an unknown one.
func fieldsPass(screenOf func(key []byte) *screen) test {
	return func(v *fastjson.Value) bool {
		passes := true
		v.GetObject().Visit(func(key []byte, value *fastjson.Value) {
			field := screenOf(key)
			passes = passes && (field == nil || field.passes(value))
		})
		return passes
	}
}

func itemsPass(s *screen) test {
	return func(v *fastjson.Value) bool {
		return !slices.ContainsFunc(v.GetArray(), func(item *fastjson.Value) bool { return !s.passes(item) })
	}
}

func anyPasses(forms []*screen) test {
	return func(v *fastjson.Value) bool {
		return slices.ContainsFunc(forms, func(s *screen) bool { return s.passes(v) })
	}
}
