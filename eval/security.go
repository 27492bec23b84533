package eval

import (
	"fmt"
	"slices"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// security resolves the chosen profile: the built-in one under it, then the settings
// that hold for every profile, then the project's named profiles, the chosen one last.
// It returns the result as data too.
func (c *compiler) security(schema *tree.Schema, n, builtin *tree.Node) (dag.Security, *tree.Node) {
	modes, named := builtin.Get("securityProfiles"), n.Get("profiles")
	for _, profile := range named.All() {
		if modes.Get(profile.Key) != nil {
			c.found.Errorf(profile.KeyPos(),
				"%s is a built-in profile; give this one another name and set extends", profile.Key)
		}
		c.extended(profile.Get("extends"), modes, named)
	}
	mode, chain := c.extended(n.Get("profile"), modes, named)
	merged := schema.Merge(modes.Get(mode), n)
	for _, profile := range slices.Backward(chain) {
		merged = schema.Merge(merged, profile)
	}
	security := c.permissions(merged)
	security.Profile, security.Mode = n.Get("profile").Text(), dag.Mode(mode)
	return security, merged
}

// permissions reads what a profile, or one layer's part of it, allows.
func (c *compiler) permissions(n *tree.Node) dag.Security {
	var s dag.Security
	decode(c, n, &s)
	// An empty list allows no command, whereas no list allows all.
	if n.Get("agentCommands").Valid() && s.AgentCommands == nil {
		s.AgentCommands = []string{}
	}
	return s
}

// Toolchains returns what the box knows of toolchains. Only commands that start a sandbox pay for it.
var Toolchains = sync.OnceValue(func() *dag.Toolchains {
	var lists dag.Toolchains
	if err := tree.Decode(source.Values("sandbox.cue").Get("sandbox"), &lists); err != nil {
		panic(fmt.Sprintf("built-in CUE: %v", err))
	}
	return &lists
})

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
