package eval

import (
	"encoding/json"
	"strings"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// Setting is one value of the merged configuration.
type Setting struct {
	// Key is the path of fields. The items of a list share theirs.
	Key   string          `json:"key"`
	Item  bool            `json:"item,omitempty"`
	Value json.RawMessage `json:"value"`
	// From is a file and line, a flag, or "built-in".
	From diag.Pos `json:"from"`
}

// Settings returns every value of the configuration, with the layer that it is from.
func (p *Project) Settings() []Setting {
	if p.merged == nil {
		return p.settings
	}
	var settings []Setting
	add := func(key string, n *tree.Node, item bool) {
		from := n.Pos()
		if strings.Contains(from.File, "/gen/phax.dev/presets/") {
			from = diag.Pos{File: "phax.dev/presets"}
		}
		from.File = diag.Short(from.File)
		settings = append(settings, Setting{key, item, json.RawMessage(n.JSON()), from})
	}
	var walk func(key string, n *tree.Node)
	walk = func(key string, n *tree.Node) {
		for _, child := range n.All() {
			path := key + child.Key
			switch {
			case child.IsStruct():
				walk(path+".", child)
			case len(child.All()) > 0 && child.Key != "command":
				for _, item := range child.All() {
					add(path, item, true)
				}
			default:
				add(path, child, false)
			}
		}
	}
	walk("", p.merged)
	return settings
}
