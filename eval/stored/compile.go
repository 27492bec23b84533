package stored

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/valyala/fastjson"
)

// loadScreen compiles one of the JSON Schemas that ship with phax. It panics on
// one that it cannot apply in full, which any test of the format would meet.
func loadScreen(files fs.FS, path string) *screen {
	text, err := fs.ReadFile(files, path)
	if err != nil {
		panic(err)
	}
	c := compiler{root: fastjson.MustParseBytes(text), defined: map[string]*screen{}}
	return c.compile(c.root)
}

type compiler struct {
	root *fastjson.Value
	// defined holds the screens of $defs, by name.
	defined map[string]*screen
}

func (c compiler) compile(schema *fastjson.Value) *screen {
	s := &screen{}
	if schema.Type() == fastjson.TypeFalse {
		s.add(anyPasses(nil))
	}
	schema.GetObject().Visit(func(keyword []byte, arg *fastjson.Value) { c.addKeyword(s, string(keyword), arg) })
	return s
}

func (s *screen) add(t test) { s.tests = append(s.tests, t) }

func (c compiler) addKeyword(s *screen, keyword string, arg *fastjson.Value) {
	text, number := string(arg.GetStringBytes()), arg.GetFloat64()
	switch keyword {
	case "$schema", "$defs", "title", "description":
	case "$ref":
		s.add(c.definition(strings.TrimPrefix(text, "#/$defs/")).passes)
	case "type":
		s.add(hasType(text))
	case "const":
		s.add(isOneOf([]*fastjson.Value{arg}))
	case "enum":
		s.add(isOneOf(arg.GetArray()))
	case "pattern":
		s.add(textTest(regexp.MustCompile(text).Match))
	case "minimum":
		s.add(numberTest(func(n float64) bool { return n >= number }))
	case "exclusiveMinimum":
		s.add(numberTest(func(n float64) bool { return n > number }))
	case "maximum":
		s.add(numberTest(func(n float64) bool { return n <= number }))
	case "items":
		s.add(itemsPass(c.compile(arg)))
	case "required":
		for _, key := range arg.GetArray() {
			s.add(hasField(string(key.GetStringBytes())))
		}
	case "properties":
		c.addFields(s, arg.GetObject())
	case "additionalProperties":
		// false only closes a struct, and unknown fields pass. A schema here is that of a map's values.
		if arg.Type() == fastjson.TypeObject {
			values := c.compile(arg)
			s.add(fieldsPass(func([]byte) *screen { return values }))
		}
	case "not":
		refused := c.compile(arg)
		s.add(func(v *fastjson.Value) bool { return !refused.passes(v) })
	case "allOf":
		for _, part := range arg.GetArray() {
			s.add(c.compile(part).passes)
		}
	case "anyOf":
		var forms []*screen
		for _, form := range arg.GetArray() {
			forms = append(forms, c.compile(form))
		}
		s.add(anyPasses(forms))
	default:
		panic(fmt.Sprintf("eval/stored has no test for the JSON Schema keyword %s", keyword))
	}
}

func (c compiler) definition(name string) *screen {
	if c.defined[name] == nil {
		c.defined[name] = c.compile(c.root.Get("$defs", name))
	}
	return c.defined[name]
}

func (c compiler) addFields(s *screen, properties *fastjson.Object) {
	fields := map[string]*screen{}
	properties.Visit(func(key []byte, schema *fastjson.Value) {
		field := c.compile(schema)
		fields[string(key)] = field
		if schema.Exists("const") || schema.Exists("enum") {
			s.tags = append(s.tags, fieldPasses(string(key), field))
		}
	})
	s.add(fieldsPass(func(key []byte) *screen { return fields[string(key)] }))
}
