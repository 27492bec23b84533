package secret

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// parse returns the settings of a JSON, YAML, TOML or XML file, if it is a valid one.
func parse(name, text string) ([]setting, bool) {
	var t tree
	var err error
	start := strings.TrimSpace(text)
	switch {
	case strings.IndexAny(start, "{[") == 0 && gjson.Valid(text):
		t.addJSON(place{}, gjson.Parse(text))
	case strings.HasPrefix(start, "<"):
		err = t.readXML(text)
	case filepath.Ext(name) == ".toml":
		err = t.readTOML(text)
	case filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml":
		err = t.readYAML(text)
	default:
		return nil, false
	}
	return t.settings, err == nil && len(t.settings) > 0
}

// tree gathers the settings of a nested file.
type tree struct{ settings []setting }

// place is where a value stands: under a key, in a table that has a key itself.
type place struct{ table, key string }

// below returns the place of a key in the table at p. label is the table's own name or key entry, if it has one:
// a pair such as {name: DB_PASSWORD, value: x} stands for DB_PASSWORD: x.
func (p place) below(key, label string) place {
	if strings.EqualFold(key, "value") {
		return place{table: p.table, key: cmp.Or(label, p.key)}
	}
	return place{table: p.key, key: key}
}

func (t *tree) add(p place, value string) {
	s := setting{name: p.key, value: strings.TrimSpace(value), looksSecret: generated(value)}
	if s.looksSecret && tokenLike(p.table) && !tokenLike(p.key) {
		// As in secrets: {mail: x}.
		s.name = p.table + "." + p.key
	}
	if s.value != "" {
		t.settings = append(t.settings, s)
	}
	// Compose files list their variables as NAME=value, and a block of text may be a whole file.
	if strings.ContainsAny(s.value, "=\n") && !tokenLike(s.name) {
		t.settings = append(t.settings, lineSettings(s.value)...)
	}
}

func (t *tree) addJSON(p place, value gjson.Result) {
	switch {
	case value.IsObject():
		label := cmp.Or(value.Get("name").Str, value.Get("key").Str)
		for key, item := range value.ForEach {
			t.addJSON(p.below(key.Str, label), item)
		}
	case value.IsArray():
		for _, item := range value.ForEach {
			t.addJSON(p, item)
		}
	default:
		t.add(p, value.Str)
	}
}

func (t *tree) readYAML(text string) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		t.addYAML(place{}, &document)
	}
}

func (t *tree) addYAML(p place, node *yaml.Node) {
	switch node.Kind {
	case yaml.ScalarNode:
		t.add(p, node.Value)
	case yaml.AliasNode:
		// Only a scalar has a value. A table was read where it was written.
		t.add(p, node.Alias.Value)
	case yaml.MappingNode:
		label := ""
		for i := 0; i+1 < len(node.Content); i += 2 {
			if key := node.Content[i].Value; key == "name" || key == "key" {
				label = node.Content[i+1].Value
			}
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			t.addYAML(p.below(node.Content[i].Value, label), node.Content[i+1])
		}
	case yaml.DocumentNode, yaml.SequenceNode:
		for _, item := range node.Content {
			t.addYAML(p, item)
		}
	}
}

func (t *tree) readTOML(text string) error {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table place
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.Table || node.Kind == unstable.ArrayTable {
			table = placeOfKey(place{}, node)
		} else {
			t.addTOML(table, node)
		}
	}
	return parser.Error()
}

func placeOfKey(p place, node *unstable.Node) place {
	for parts := node.Key(); parts.Next(); {
		p = p.below(string(parts.Node().Data), "")
	}
	return p
}

func (t *tree) addTOML(p place, node *unstable.Node) {
	switch node.Kind {
	case unstable.KeyValue:
		t.addTOML(placeOfKey(p, node), node.Value())
	case unstable.String:
		t.add(p, string(node.Data))
	default:
		for items := node.Children(); items.Next(); {
			t.addTOML(p, items.Node())
		}
	}
}

// readXML reads elements and attributes, as Maven's settings.xml and NuGet.config have them.
func (t *tree) readXML(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is decoded already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var element place
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			label := ""
			for _, a := range token.Attr {
				if a.Name.Local == "name" || a.Name.Local == "key" {
					label = a.Value
				}
			}
			element = place{key: cmp.Or(label, token.Name.Local)}
			for _, a := range token.Attr {
				t.add(element.below(a.Name.Local, label), a.Value)
			}
		case xml.CharData:
			t.add(element, string(token))
		}
	}
}
