package codex

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"phax.dev/phax/providers"
)

// table is a TOML table that phax passes on without knowing its keys.
type table = map[string]any

// config is the user's config.toml, as far as a restricted run, which ignores it, must keep it.
type config struct {
	Provider  string           `toml:"model_provider"`
	Providers map[string]table `toml:"model_providers"`
	Servers   map[string]struct {
		providers.MCPServer
		Enabled *bool `toml:"enabled"`
	} `toml:"mcp_servers"`
	all table
}

// keptKeys say who pays, where requests go, and what the user has opted out of.
var keptKeys = []string{
	"openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store",
	"forced_login_method", "forced_chatgpt_workspace_id",
	"model_provider", "service_tier", "analytics", "otel.metrics_exporter", "check_for_update_on_startup",
}

func readConfig(launch providers.Launch) (config, error) {
	var c config
	path := filepath.Join(launch.StateDir(), "config.toml")
	err := providers.ReadSettings(path, func(data []byte, _ any) error {
		if err := toml.Unmarshal(data, &c.all); err != nil {
			return err
		}
		return toml.Unmarshal(data, &c)
	}, &c)
	return c, err
}

func (c *command) login(launch providers.Launch, user config) {
	c.Login = launch.KeyLogin()
	gateway, custom := user.Providers[user.Provider]
	if custom {
		c.Login = providers.Account{
			Kind:        providers.SettingsLogin,
			Description: fmt.Sprintf("the model_provider %q of its config", user.Provider),
		}
	}
	if !custom && launch.Getenv("CODEX_API_KEY") == "" {
		c.LoginIsDue = func() bool { return loginIsDue(launch) }
	}
	if key, ok := gateway["env_key"].(string); ok {
		c.Keys = append(c.Keys, key)
	}
	headers, _ := gateway["env_http_headers"].(table)
	for _, name := range headers {
		c.Keys = append(c.Keys, fmt.Sprint(name))
	}
	for _, value := range []any{gateway["base_url"], user.all["openai_base_url"], user.all["chatgpt_base_url"]} {
		if url, ok := value.(string); ok {
			c.Gateways = append(c.Gateways, url)
		}
	}
}

// keepLogin repeats the user's login settings as flags, with their secrets moved to the environment.
func (c *command) keepLogin(user config) {
	for _, key := range keptKeys {
		value := user.all[key]
		if outer, inner, nested := strings.Cut(key, "."); nested {
			section, _ := user.all[outer].(table)
			value = section[inner]
			if value != "none" {
				continue
			}
		}
		if value != nil {
			c.set(key, value)
		}
	}
	gateway := user.Providers[user.Provider]
	if gateway == nil {
		return
	}
	if token, ok := gateway["experimental_bearer_token"]; ok && gateway["env_key"] == nil {
		gateway["env_key"] = c.hide(token)
	}
	if headers, ok := gateway["http_headers"].(table); ok {
		moved, _ := gateway["env_http_headers"].(table)
		gateway["env_http_headers"] = c.hideAll(headers, moved)
	}
	delete(gateway, "experimental_bearer_token")
	delete(gateway, "http_headers")
	c.set("model_providers", table{user.Provider: gateway})
}

// hide puts a secret in a new variable, and returns its name.
func (c *command) hide(secret any) string {
	name := fmt.Sprintf("PHAX_CODEX_SECRET_%d", len(c.Env))
	c.Env = append(c.Env, fmt.Sprint(name, "=", secret))
	c.Keys = append(c.Keys, name)
	return name
}

// hideAll returns named, which maps headers to variables, with a variable for each of headers.
func (c *command) hideAll(headers, named table) table {
	all := table{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		all[name] = c.hide(headers[name])
	}
	maps.Copy(all, named)
	return all
}

// inline writes a value as TOML on one line. Apart from tables and DEL, JSON's notation is TOML's.
func inline(value any) string {
	var items []string
	switch v := value.(type) {
	case table:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, inline(key)+"="+inline(v[key]))
		}
		return "{" + strings.Join(items, ",") + "}"
	case []any:
		for _, item := range v {
			items = append(items, inline(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case []string:
		value = append([]string{}, v...)
	}
	text, _ := json.Marshal(value)
	return strings.ReplaceAll(string(text), "\x7f", `\u007f`)
}
