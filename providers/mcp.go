package providers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"phax.dev/phax/eval/dag"
)

// MCPServer is a server as an MCP config file lists it under "mcpServers", or Codex's config under "mcp_servers".
type MCPServer struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command,omitempty" toml:"command,omitempty"`
	Args    []string          `json:"args,omitempty" toml:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty"`
	URL     string            `json:"url,omitempty" toml:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty" toml:"http_headers,omitempty"`
	// EnabledTools, unless nil, and DisabledTools are the user's choice among its tools, in Codex's config.
	EnabledTools  []string `json:"-" toml:"enabled_tools"`
	DisabledTools []string `json:"-" toml:"disabled_tools"`
}

// MCPFile is an MCP config file.
type MCPFile struct {
	Servers map[string]MCPServer `json:"mcpServers"`
}

// MCPServers returns the servers that the MCP mode lets the agent start. own reads
// those of the CLI's own settings, and is called only if the mode admits any.
func (l Launch) MCPServers(own func() (map[string]MCPServer, error)) (map[string]MCPServer, error) {
	mode, servers := l.Security.MCP.Mode, map[string]MCPServer{}
	if mode == dag.MCPDisabled || l.Access != ReadWrite {
		return nil, nil
	}
	if mode == dag.MCPLocalOnly || mode == dag.MCPProviderDefault {
		configured, err := own()
		if err != nil {
			return nil, err
		}
		maps.Copy(servers, configured)
	}
	for _, path := range l.Security.MCP.Allow {
		var file MCPFile
		if err := ReadSettings(l.Path(path), json.Unmarshal, &file); err != nil {
			return nil, err
		}
		if len(file.Servers) == 0 {
			return nil, fmt.Errorf("security.mcp.allow lists %s, which is missing or has no mcpServers", path)
		}
		maps.Copy(servers, file.Servers)
	}
	maps.DeleteFunc(servers, func(_ string, s MCPServer) bool { return mode == dag.MCPLocalOnly && s.Command == "" })
	return servers, nil
}

// ReadSettings decodes a CLI's settings file into v. A file that is missing or blank changes nothing.
func ReadSettings[T any](path string, unmarshal func([]byte, any) error, v *T) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err := unmarshal(data, v); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}
