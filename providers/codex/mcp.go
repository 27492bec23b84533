package codex

import (
	"fmt"
	"maps"
	"slices"

	"phax.dev/phax/providers"
)

func (c *command) addServers(launch providers.Launch, user config) error {
	servers, err := launch.MCPServers(func() (map[string]providers.MCPServer, error) {
		own := map[string]providers.MCPServer{}
		for name, server := range user.Servers {
			if server.Enabled == nil || *server.Enabled {
				own[name] = server.MCPServer
			}
		}
		return own, nil
	})
	if len(servers) == 0 {
		return err
	}
	c.Limits.MCPServers = slices.Sorted(maps.Keys(servers))
	all, values := table{}, map[string]string{}
	for _, name := range c.Limits.MCPServers {
		server := servers[name]
		entry := table{"default_tools_approval_mode": "approve"}
		all[name] = entry
		// A server of an allowed file may have the name of one whose tools the user has limited.
		own := user.Servers[name]
		if own.EnabledTools != nil {
			entry["enabled_tools"] = own.EnabledTools
		}
		if own.DisabledTools != nil {
			entry["disabled_tools"] = own.DisabledTools
		}
		if server.Command == "" {
			headers := table{}
			for header, value := range server.Headers {
				headers[header] = value
			}
			entry["url"] = server.URL
			entry["env_http_headers"] = c.hideAll(headers, nil)
			continue
		}
		if launch.Confined() {
			// confine has turned off Codex's local environment, so the server must name the sandbox's.
			entry["environment_id"] = "phax"
			entry["cwd"] = launch.Dir
		}
		variables := slices.Sorted(maps.Keys(server.Env))
		entry["command"] = server.Command
		entry["args"] = server.Args
		entry["env_vars"] = variables
		for _, variable := range variables {
			if value, set := values[variable]; set && value != server.Env[variable] {
				return fmt.Errorf("two MCP servers set %s differently, which phax cannot pass to Codex", variable)
			}
			values[variable] = server.Env[variable]
			c.Env = append(c.Env, variable+"="+server.Env[variable])
			c.Keys = append(c.Keys, variable)
		}
	}
	c.set("mcp_servers", all)
	return nil
}
