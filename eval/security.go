package eval

import (
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/tree"
)

// security resolves the chosen profile: the built-in one under it, then the settings
// that hold for every profile, then the project's named profiles, the chosen one last.
// It returns the result as data too.
func (c *compiler) security(schema *tree.Schema, n, builtin *tree.Node) (dag.Security, *tree.Node) {
	modes, named := builtin.Get("securityProfiles"), n.Get("profiles")
	for _, profile := range named.All() {
		if modes.Get(profile.Key) != nil {
			c.found.Errorf(profile.KeyPos(), "%s is a built-in profile; give this one another name and set extends", profile.Key)
		}
		c.extended(profile.Get("extends"), modes, named)
	}
	mode, chain := c.extended(n.Get("profile"), modes, named)
	merged := schema.Merge(modes.Get(mode), n)
	for _, profile := range slices.Backward(chain) {
		merged = schema.Merge(merged, profile)
	}
	security := dag.Security{
		Profile:       n.Get("profile").Text(),
		Mode:          dag.Mode(mode),
		AgentCommands: merged.Get("agentCommands").Texts(),
		AllowRead:     merged.Get("filesystem", "allowRead").Texts(),
		AllowWrite:    merged.Get("filesystem", "allowWrite").Texts(),
		PassEnv:       merged.Get("passEnv").Texts(),
		Network:       dag.Network{Profile: dag.NetworkProfile(merged.Get("network", "profile").Text())},
		MCP:           dag.MCP{Mode: dag.MCPMode(merged.Get("mcp", "mode").Text()), Allow: merged.Get("mcp", "allow").Texts()},
	}
	decode(c, builtin.Get("sandbox"), &security.Builtin)
	if security.Network.Profile == dag.DevAllowlist {
		security.Network.AllowDomains = unique(append(builtin.Get("sandbox", "devDomains").Texts(), merged.Get("network", "allowDomains").Texts()...))
	}
	return security, merged
}

// extended follows a profile's name down to a built-in one, and returns the profiles on the way.
func (c *compiler) extended(name, modes, named *tree.Node) (mode string, chain []*tree.Node) {
	for name.Valid() && modes.Get(name.Text()) == nil {
		profile := named.Get(name.Text())
		if profile == nil {
			tree.Unknown(name, "security profile", append(modes.Keys(), named.Keys()...), &c.found)
			return "", nil
		}
		if slices.Contains(chain, profile) {
			c.found.Errorf(name.Pos(), "security profile %s extends itself", profile.Key)
			return "", nil
		}
		chain, name = append(chain, profile), profile.Get("extends")
	}
	return name.Text(), chain
}
