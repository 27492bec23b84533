package codex

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// restrict drops the user's rules, servers and hooks, which run outside Codex's sandbox.
func (c *command) restrict(job providers.Job, user config) error {
	c.add("--ignore-user-config", "--ignore-rules", "--disable", "plugins", "--disable", "apps", "--disable", "hooks")
	c.set("web_search", "disabled")
	c.Limits = providers.Limits{MCPEnforced: true, HooksOff: true, WebOff: true}
	c.keepLogin(user)
	if err := c.addServers(job, user); err != nil {
		return err
	}
	// The guard on Codex's own git is not meant for the agent's, which is in the sandbox.
	c.set("shell_environment_policy.exclude", append(job.SecretEnv(c.Env, c.Keys...), "GIT_CONFIG_PARAMETERS"))
	if job.Access == providers.NoTools {
		c.add("--disable", "shell_tool", "--disable", "view_image")
		c.set("agents.enabled", false)
	}
	// Inside the isolated sandbox, Codex cannot start its own.
	if job.Security.Mode == dag.Isolated {
		c.add(bypass)
		return nil
	}
	c.set("approval_policy", "never")
	c.RunsGit = true
	c.confine(job)
	return nil
}

// confine sets a permission profile, which unlike sandbox_mode can also hide folders and filter hosts.
func (c *command) confine(job providers.Job) {
	name, filesystem := "read-only", table{":root": "read"}
	profile := table{"filesystem": filesystem}
	for _, path := range job.Hidden {
		filesystem[path] = "deny"
	}
	filesystem[filepath.Join(job.StateDir(), "packages")] = "read" // where Codex may be installed
	if job.Access == providers.ReadWrite {
		name = "workspace-write"
		for _, path := range job.Writable {
			filesystem[path] = "write"
		}
		switch network := job.Security.Network; network.Profile {
		case dag.Open:
			profile["network"] = table{"enabled": true}
		case dag.DevAllowlist:
			domains := table{}
			for _, domain := range network.AllowDomains {
				domains[domain] = "allow"
			}
			c.add("--enable", "network_proxy")
			profile["network"] = table{"enabled": true, "domains": domains}
		}
	}
	c.set("default_permissions", name)
	c.set("permissions", table{name: profile})
	// Where its sandbox cannot start, every tool call fails and Codex still exits with 0.
	c.Probe = []string{job.CLI.Executable, "sandbox", "--", "true"}
}

func (c *command) addServers(job providers.Job, user config) error {
	servers, err := job.MCPServers(func() (map[string]providers.MCPServer, error) {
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
		if all[name] = entry; server.Command == "" {
			headers := table{}
			for header, value := range server.Headers {
				headers[header] = value
			}
			entry["url"], entry["env_http_headers"] = server.URL, c.hideAll(headers, nil)
			continue
		}
		variables := slices.Sorted(maps.Keys(server.Env))
		entry["command"], entry["args"], entry["env_vars"] = server.Command, server.Args, variables
		for _, variable := range variables {
			if value, set := values[variable]; set && value != server.Env[variable] {
				return fmt.Errorf("two MCP servers set %s differently, which phax cannot pass to Codex", variable)
			}
			values[variable] = server.Env[variable]
			c.Env, c.Keys = append(c.Env, variable+"="+server.Env[variable]), append(c.Keys, variable)
		}
	}
	c.set("mcp_servers", all)
	return nil
}
