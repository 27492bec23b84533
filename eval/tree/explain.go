package tree

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/errors"
	"golang.org/x/text/unicode/norm"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
)

var kindNames = []struct {
	kind cue.Kind
	name string
}{
	{cue.StringKind, "a string"}, {cue.FloatKind, "a number"}, {cue.IntKind, "a whole number"},
	{cue.BoolKind, "true or false"}, {cue.ListKind, "a list"}, {cue.StructKind, "a struct"},
}

// reject reports that the schema does not accept n, which messages call name, and empties it.
func (s *Schema) reject(n *Node, name string, found *diag.List) {
	defer n.refuse()
	if s.wanted == "" {
		s.wanted = s.want()
	}
	// To name only a type would not say what is wrong with a value of that type.
	if s.wanted == s.typeName() && s.kind()&n.kind != 0 {
		found.Errorf(n.Pos(), "%s: %s", name, reason(errors.Errors(s.unify(n).Validate())[0]))
		return
	}
	d := found.Errorf(n.Pos(), "%s must be %s, not %s", name, s.wanted, describe(n))
	if !found.Long() {
		d.Suggest(s.repair(n))
	}
}

// want says in words what the schema accepts.
func (s *Schema) want() string {
	if text := attribute(s.value, "want", 0); text != "" {
		return text
	}
	if values := s.enum(); len(values) > 1 {
		return "one of " + strings.Join(values, ", ")
	} else if len(values) == 1 {
		return values[0]
	}
	return s.typeName()
}

func (s *Schema) typeName() string {
	for _, k := range kindNames {
		if s.kind()&k.kind != 0 {
			return k.name
		}
	}
	return "left out"
}

// enum returns the scalars that the schema accepts, if it lists them all.
func (s *Schema) enum() []string {
	var values []string
	for _, v := range s.choices() {
		n, err := fromCUE(v)
		if err != nil || n.IsList() || n.IsStruct() {
			return nil
		}
		if text := n.JSON(); !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values
}

func describe(n *Node) string {
	switch {
	case n.IsList() && len(n.children) > 0:
		return "a list"
	case n.IsStruct():
		return "a struct"
	case n.kind == cue.BytesKind:
		return "bytes (single quotes make bytes in CUE)"
	}
	return clip(n.JSON())
}

func clip(text string) string {
	const longest = 60
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// repair returns a value close to n that the schema accepts, or "".
func (s *Schema) repair(n *Node) string {
	if n.kind == cue.BytesKind {
		text, _ := n.value.Bytes()
		n = String(n.Pos(), string(text))
	}
	if len(n.JSON()) > 200 {
		return ""
	}
	tries := []string{n.JSON(), "[" + n.JSON() + "]", "[{command: " + n.JSON() + "}]", "{command: " + n.JSON() + "}"}
	switch {
	case n.kind == cue.StringKind:
		if near := dag.Nearest(n.JSON(), s.enum()); near != "" {
			return near
		}
		// Other CUE than JSON could run away.
		if json.Valid([]byte(n.text)) {
			tries = append(tries, n.text)
		}
		asDuration := strings.NewReplacer(" ", "", "min", "m", "sec", "s").Replace(n.text)
		tries = append(tries, Quote(Slug(n.text)), Quote(asDuration))
		if _, err := strconv.Atoi(n.text); err == nil {
			tries = append(tries, Quote(n.text+"m"))
		}
	case n.IsList() && len(n.children) == 1:
		tries = append(tries, n.children[0].JSON())
	case n.kind&(cue.NumberKind|cue.BoolKind) != 0:
		tries = append(tries, Quote(n.text), Quote(n.text+"m"))
	}
	for _, try := range tries {
		if v := cuecontext.New().CompileString(try); try != "" && s.fits(v) {
			return try
		}
	}
	return ""
}

func (s *Schema) fits(v cue.Value) bool {
	return v.Validate(cue.Concrete(true)) == nil && s.value.Unify(v).Validate(cue.Concrete(true)) == nil
}

// otherNames are what other build tools call a field.
var otherNames = map[string]string{
	"dependson": "needs", "depends_on": "needs", "deps": "needs", "after": "needs", "requires": "needs",
	"command": "run", "cmd": "command", "run": "command", "steps": "phases", "tasks": "phases",
	"gates": "gateProfiles", "modify": "edit", "remove": "delete", "message": "subject", "budget": "budgetUSD",
}

// nearestField returns the field that key is likely a slip for, or "".
func (s *Schema) nearestField(key string) string {
	var keys []string
	for _, field := range s.fields {
		keys = append(keys, field.key)
	}
	if other := otherNames[strings.ToLower(key)]; slices.Contains(keys, other) {
		return other
	}
	if near := dag.Nearest(key, keys); near != "" {
		return near
	}
	for _, field := range s.fields {
		if slices.ContainsFunc(field.open().fields, func(f *Schema) bool { return f.key == key }) {
			return field.key + ": " + key
		}
	}
	return ""
}

// Unknown reports that n names none of the known things.
func Unknown(n *Node, what string, known []string, found *diag.List) {
	d := found.Errorf(n.Pos(), "there is no %s %s", what, describe(n))
	if found.Long() {
		return
	}
	if near := dag.Nearest(n.text, known); near != "" {
		d.Suggest(Quote(near))
	} else if len(known) > 0 && len(known) <= 8 {
		d.Message += " (known: " + strings.Join(known, ", ") + ")"
	}
}

// Slug returns the lower-case ASCII words of text, joined by dashes.
func Slug(text string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	slug := strings.Join(strings.FieldsFunc(plain, isSeparator), "-")
	return strings.TrimRight(slug[:min(len(slug), 64)], "-")
}
