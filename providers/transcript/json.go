package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/valyala/fastjson"
)

// value is a parsed JSON value. Reading from nil, or from the wrong type, gives the zero value.
type value = fastjson.Value

func str(v *value, path ...string) string { return valid(v.GetStringBytes(path...)) }

func valid(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	return strings.ToValidUTF8(string(b), "\uFFFD")
}

// typeName names a record that no parser knows.
func typeName(v *value) string { return cmp.Or(str(v, "type"), "(no type)") }

// size counts an object's fields.
func size(v *value, path ...string) int {
	if o := v.GetObject(path...); o != nil {
		return o.Len()
	}
	return 0
}

// money reads an amount. The parser lets NaN and Inf through, which no JSON can hold.
func money(v *value, path ...string) float64 {
	if usd := v.GetFloat64(path...); usd > 0 && usd < 1e12 {
		return usd
	}
	return 0
}

// is compares a string field without copying it.
func is(v *value, key, want string) bool { return string(v.GetStringBytes(key)) == want }

// has reports whether the path leads to anything but null.
func has(v *value, path ...string) bool {
	v = v.Get(path...)
	return v != nil && v.Type() != fastjson.TypeNull
}

// first returns the first of the fields that is set.
func first(v *value, keys ...string) *value {
	for _, key := range keys {
		if has(v, key) {
			return v.Get(key)
		}
	}
	return nil
}

// count reads a whole number, also one written as a string or with a fraction.
func count(v *value, path ...string) int64 {
	v = v.Get(path...)
	if v == nil {
		return 0
	}
	if n := v.GetInt64(); n != 0 {
		return max(n, 0)
	}
	if s := v.GetStringBytes(); s != nil {
		n, _ := strconv.ParseInt(string(s), 10, 64)
		return max(n, 0)
	}
	return max(int64(v.GetFloat64()), 0)
}

// moment reads ISO 8601, as UTC if it has no zone, or milliseconds since 1970.
func moment(v *value, path ...string) time.Time {
	v = v.Get(path...)
	s := v.GetStringBytes()
	if s == nil {
		if ms := count(v); ms > 0 && ms < 1<<43 {
			return time.UnixMilli(ms).UTC()
		}
		return time.Time{}
	}
	var t time.Time
	if t.UnmarshalText(s) != nil {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			t, _ = time.Parse(time.DateTime+zone, strings.Replace(string(s), "T", " ", 1))
			if !t.IsZero() {
				break
			}
		}
	}
	return t.UTC()
}

// list returns an array's elements, or any other value as the only one.
func list(v *value) []*value {
	if !has(v) {
		return nil
	}
	if v.Type() == fastjson.TypeArray {
		return v.GetArray()
	}
	return []*value{v}
}

// text flattens message content: a string, a block, or a list of blocks. Anything else stays JSON.
func text(v *value) string {
	if blocks := v.GetArray(); len(blocks) > 0 && isBlock(blocks[0]) {
		return join(blocks, "\n")
	}
	kind := str(v, "type")
	switch {
	case v.GetStringBytes("text") != nil:
		return str(v, "text")
	case strings.Contains(kind, "image") || v.Exists("inlineData"):
		return "[image]"
	case kind == "document" || kind == "file" && v.Exists("data"):
		return "[file]"
	}
	return literal(v)
}

func isBlock(v *value) bool {
	return v.Exists("type") || v.Exists("text") || v.Exists("inlineData")
}

// blank reports whether content has nothing to show, without copying it.
func blank(v *value) bool {
	if !has(v) {
		return true
	}
	switch v.Type() {
	case fastjson.TypeString:
		return len(v.GetStringBytes()) == 0
	case fastjson.TypeArray:
		return len(v.GetArray()) == 0
	}
	return false
}

func join(parts []*value, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = text(part)
	}
	return strings.Join(texts, separator)
}

// literal returns a string as it is, and any other value as JSON.
func literal(v *value) string {
	if !has(v) || v.Type() == fastjson.TypeString {
		return str(v)
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	writeJSON(&b, enc, v)
	return b.String()
}

// writeJSON keeps the order of keys. fastjson's own writer can produce invalid JSON.
func writeJSON(b *bytes.Buffer, enc *json.Encoder, v *value) {
	quote := func(s []byte) {
		_ = enc.Encode(string(s))
		b.Truncate(b.Len() - 1)
	}
	switch v.Type() {
	case fastjson.TypeObject:
		b.WriteByte('{')
		separator := ""
		v.GetObject().Visit(func(key []byte, field *value) {
			b.WriteString(separator)
			quote(key)
			b.WriteByte(':')
			writeJSON(b, enc, field)
			separator = ","
		})
		b.WriteByte('}')
	case fastjson.TypeArray:
		b.WriteByte('[')
		for i, element := range v.GetArray() {
			if i > 0 {
				b.WriteByte(',')
			}
			writeJSON(b, enc, element)
		}
		b.WriteByte(']')
	case fastjson.TypeString:
		quote(v.GetStringBytes())
	default:
		if token := []byte(v.String()); json.Valid(token) {
			b.Write(token)
		} else {
			quote(token)
		}
	}
}
