package answer

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		form       Form
		text, want string
	}{
		{Compliance, `{"verdict": "divergent", "summary": "No.", "findings": [{"phase": "a", "text": "No."}]}`, ""},
		{Compliance, `{"verdict": "conformant", "findings": null, "confidence": 1}`, ""},
		{Compliance, `{"summary": "Fine."}`, "verdict"},
		{Compliance, `{"verdict": "inconclusive"}`, "verdict"},
		{Compliance, `{"verdict": "divergent", "findings": ["Not done."]}`, "findings"},
		{Extraction, `{"version": 1, "run": {"shortName": "a"}, "phases": [{"id": "one"}]}`, ""},
		{Extraction, `{"phases": {"one": {"run": "make"}}}`, "phases"},
		{Extraction, `name: "a"`, "invalid"},
	} {
		err := c.form.Check([]byte(c.text))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

// Structured output refuses a schema with an optional field, an open object or a value with no type.
func TestSchemasAreStrict(t *testing.T) {
	var walk func(path string, schema gjson.Result)
	walk = func(path string, schema gjson.Result) {
		switch schema.Get("type").Str {
		case "":
			t.Errorf("%s has no type", path)
		case "array":
			walk(path+"[]", schema.Get("items"))
		case "object":
			fields := schema.Get("properties").Map()
			if schema.Get("additionalProperties").Raw != "false" || len(schema.Get("required").Array()) != len(fields) {
				t.Errorf("%s is open, or has an optional field", path)
			}
			for key, field := range fields {
				walk(path+"."+key, field)
			}
		}
	}
	for _, form := range []Form{Compliance, Extraction} {
		walk(form.name, gjson.ParseBytes(form.Schema()))
	}
}
