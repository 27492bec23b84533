package vibe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"phax.dev/phax/providers"
)

// model is an entry of Vibe's config.
type model struct {
	Name        string  `json:"name" toml:"name"`
	Provider    string  `json:"provider" toml:"provider"`
	Alias       string  `json:"alias" toml:"alias"`
	Thinking    string  `json:"thinking" toml:"thinking"`
	Temperature float64 `json:"temperature,omitempty" toml:"temperature,omitempty"`
	InputPrice  float64 `json:"input_price,omitempty" toml:"input_price,omitempty"`
	OutputPrice float64 `json:"output_price,omitempty" toml:"output_price,omitempty"`
}

// medium is the entry that Vibe has built in for its default model.
var medium = model{
	Name:        "mistral-vibe-cli-latest",
	Provider:    "mistral",
	Alias:       "mistral-medium-3.5",
	Thinking:    "high",
	Temperature: 1,
	InputPrice:  1.5,
	OutputPrice: 7.5,
}

// thinking returns the level in one of phax's aliases.
func thinking(alias string) (level string, ours bool) {
	return strings.CutPrefix(alias, "phax-"+medium.Alias+"-")
}

// config is the user's config.toml. Its models are a list, or since 2.21 may be a table by alias.
type config struct {
	Models any `toml:"models"`
}

// ConfigPath is Vibe's config file.
func ConfigPath(launch providers.Launch) string {
	return filepath.Join(launch.StateDir(), "config.toml")
}

func readConfig(path string) (config, error) {
	var c config
	err := providers.ReadSettings(path, toml.Unmarshal, &c)
	return c, err
}

func (c config) byAlias() bool {
	_, table := c.Models.(map[string]any)
	return table
}

// entry returns the user's model with the given alias, or nil.
func (c config) entry(alias string) map[string]any {
	if table, ok := c.Models.(map[string]any); ok {
		entry, _ := table[alias].(map[string]any)
		return entry
	}
	list, _ := c.Models.([]any)
	for _, item := range list {
		if entry, _ := item.(map[string]any); entry["alias"] == alias {
			return entry
		}
	}
	return nil
}

func (c config) has(alias string) bool { return c.entry(alias) != nil }

// model returns the entry for one of phax's aliases: the user's own default model,
// if they have changed it, at another level.
func (c config) model(alias string) model {
	m := medium
	if own, err := json.Marshal(c.entry(medium.Alias)); err == nil {
		_ = json.Unmarshal(own, &m) // A field of another type keeps its default.
	}
	m.Alias = alias
	m.Thinking, _ = thinking(alias)
	return m
}

// define returns the value of VIBE_MODELS for an alias, in the shape that the user's version writes.
func (c config) define(alias string) string {
	var models any = []model{c.model(alias)}
	if c.byAlias() {
		models = map[string]model{alias: c.model(alias)}
	}
	text, _ := json.Marshal(models)
	return string(text)
}

// AddAliases returns what to append to a config file so that it defines those of ids that are
// phax's aliases, and the ones that it lacked. What the file holds already is never rewritten.
func AddAliases(file []byte, ids []string) (suffix []byte, added []string, err error) {
	file = bytes.TrimPrefix(file, []byte("\uFEFF"))
	var user config
	if err := toml.Unmarshal(file, &user); err != nil {
		return nil, nil, err
	}
	var missing []model
	for _, id := range ids {
		if _, ours := thinking(id); ours && !user.has(id) {
			// A list of models replaces the built-in ones, so the first list must bring the default along.
			if user.Models == nil && len(missing) == 0 {
				missing = append(missing, medium)
			}
			missing = append(missing, user.model(id))
			added = append(added, id)
		}
	}
	for _, m := range missing {
		header := "[[models]]"
		if user.byAlias() {
			header = fmt.Sprintf("[models.%q]", m.Alias)
		}
		fields, err := toml.Marshal(m)
		if err != nil {
			return nil, nil, err
		}
		suffix = fmt.Appendf(suffix, "\n%s\n%s", header, fields)
	}
	if bytes.Contains(file, []byte("\r\n")) {
		suffix = bytes.ReplaceAll(suffix, []byte("\n"), []byte("\r\n"))
	}
	if err := toml.Unmarshal(slices.Concat(file, suffix), &config{}); err != nil {
		return nil, nil, fmt.Errorf("its models are written inline, so none can be appended: %w", err)
	}
	return suffix, added, nil
}
