package codex

import "github.com/tidwall/gjson"

// strict reports whether a JSON Schema is closed throughout and has no optional property.
func strict(schema []byte) bool { return closed(gjson.ParseBytes(schema)) }

func closed(node gjson.Result) bool {
	properties := node.Get("properties")
	if node.IsObject() && (properties.IsObject() || node.Get("type").String() == "object") {
		requiresAll := len(node.Get("required").Array()) == len(properties.Map())
		if node.Get("additionalProperties").Type != gjson.False || !requiresAll {
			return false
		}
	}
	ok := true
	if node.Type == gjson.JSON {
		node.ForEach(func(_, child gjson.Result) bool { ok = closed(child); return ok })
	}
	return ok
}
