package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"phax.dev/phax/providers"
)

func addServers(p *providers.Process, launch providers.Launch, user settings, s *callSettings) error {
	own := func() (map[string]providers.MCPServer, error) { return ownServers(launch, user) }
	servers, err := launch.MCPServers(own)
	if len(servers) == 0 {
		return err
	}
	p.Limits.MCPServers = slices.Sorted(maps.Keys(servers))
	for _, name := range p.Limits.MCPServers {
		s.Permissions.Allow = append(s.Permissions.Allow, "mcp__"+name)
		// Claude Code hands a server's command over too, and it would start with no network and no variables.
		if server := servers[name]; server.Command != "" {
			servers[name] = providers.MCPServer{Command: p.AddErrand(errandOf(launch, server))}
		}
	}
	p.Argv = append(p.Argv, "--mcp-config", filepath.Join(launch.Files, "mcp.json"))
	p.Files["mcp.json"], err = json.Marshal(providers.MCPFile{Servers: servers})
	return err
}

// errandOf fills in ${NAME} and ${NAME:-default}, as Claude Code would.
func errandOf(launch providers.Launch, server providers.MCPServer) (errand providers.Errand) {
	reference := regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`)
	fill := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(found string) string {
			parts := reference.FindStringSubmatch(found)
			return cmp.Or(launch.Getenv(parts[1]), parts[2])
		})
	}
	for _, word := range append([]string{server.Command}, server.Args...) {
		errand.Argv = append(errand.Argv, fill(word))
	}
	for name, value := range server.Env {
		errand.Env = append(errand.Env, name+"="+fill(value))
	}
	return errand
}

// ownServers returns the MCP servers that Claude Code would start in the user's checkout.
func ownServers(launch providers.Launch, user settings) (map[string]providers.MCPServer, error) {
	var state struct {
		providers.MCPFile
		Projects map[string]struct {
			providers.MCPFile
			Rejected []string `json:"disabledMcpjsonServers"`
			Disabled []string `json:"disabledMcpServers"`
		} `json:"projects"`
	}
	path := filepath.Join(cmp.Or(launch.Getenv(launch.CLI.StateEnv), launch.Home), ".claude.json")
	if err := providers.ReadSettings(path, json.Unmarshal, &state); err != nil {
		return nil, err
	}
	var shared providers.MCPFile
	if err := providers.ReadSettings(launch.Path(".mcp.json"), json.Unmarshal, &shared); err != nil {
		return nil, err
	}
	project := state.Projects[launch.Root]
	for _, name := range slices.Concat(project.Rejected, user.RejectedServers) {
		delete(shared.Servers, name)
	}
	all := map[string]providers.MCPServer{}
	for _, file := range []providers.MCPFile{state.MCPFile, shared, project.MCPFile} {
		maps.Copy(all, file.Servers)
	}
	for _, name := range project.Disabled {
		delete(all, name)
	}
	return all, nil
}
