package git

import (
	"context"
	"slices"
	"strings"
)

// Setting is one line of git's configuration. Git gives its key in lower case,
// but for a subsection's name.
type Setting struct{ Key, Value string }

// Config is git's configuration, in the order that git reads it.
type Config []Setting

// Config returns the configuration as it was when first asked for.
func (r *Repo) Config() (Config, error) { return r.config() }

func (r *Repo) readConfig(ctx context.Context) (Config, error) {
	out, err := r.Run(ctx, "config", "--list", "-z")
	var config Config
	for _, entry := range fields(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		// git lists phax's own overrides too, which are not the user's configuration.
		if !slices.ContainsFunc(settings, func(s string) bool { return strings.EqualFold(s, key+"="+value) }) {
			config = append(config, Setting{key, value})
		}
	}
	return config, err
}

// Get returns the value that counts for key.
func (c Config) Get(key string) string {
	for _, s := range slices.Backward(c) {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// Bool reports whether key is set to true.
func (c Config) Bool(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(c.Get(key)))
}
