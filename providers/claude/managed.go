package claude

import (
	"encoding/json"
	"path/filepath"
	"runtime"

	"phax.dev/phax/providers"
)

// managedSettings are an administrator's, which overrule every flag.
type managedSettings struct {
	Env         map[string]json.RawMessage `json:"env"`
	Hooks       map[string]json.RawMessage `json:"hooks"`
	Permissions struct {
		DisableBypass string `json:"disableBypassPermissionsMode"`
	} `json:"permissions"`
}

func readManaged() (managed managedSettings, err error) {
	dir := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/ClaudeCode"
	}
	parts, _ := filepath.Glob(dir + "/managed-settings.d/*.json")
	for _, path := range append([]string{dir + "/managed-settings.json"}, parts...) {
		if err := providers.ReadSettings(path, json.Unmarshal, &managed); err != nil {
			return managed, err
		}
	}
	return managed, nil
}
