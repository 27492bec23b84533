package agent

import (
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

// Enforcement is what really holds an agent that may write.
type Enforcement struct {
	Provider string   `json:"provider"`
	Mode     dag.Mode `json:"mode"`
	// Sandbox, Strength, Writable and Hidden are those of its commands.
	Sandbox  string           `json:"sandbox"`
	Strength sandbox.Strength `json:"strength,omitempty"`
	Writable []string         `json:"writable,omitempty"`
	Hidden   []string         `json:"hidden,omitempty"`
	// Domains are the only hosts that the agent's commands can reach, if NetworkFiltered.
	Domains         []string `json:"domains,omitempty"`
	NetworkFiltered bool     `json:"networkFiltered"`
	providers.Limits
	// Skipped are the providers that were passed over, with the reasons.
	Skipped []string `json:"skipped,omitempty"`
	// Gaps says in words what the mode asks for and this provider leaves open.
	Gaps []string `json:"gaps,omitempty"`
}

// Enforced reports what a call would be held to, given what holds for commands. It reads the same description that Run starts.
func Enforced(r providers.Route, policy sandbox.Policy, held sandbox.Enforcement, gates []dag.Command) Enforcement {
	security := policy.Security
	e := Enforcement{Provider: r.Provider, Mode: security.Mode, Sandbox: "none", Skipped: r.Skipped}
	if security.Mode == dag.Unsafe {
		e.Gaps = []string{"nothing is confined"}
		return e
	}
	l, err := describe(r, providers.Request{Commands: gates}, policy, nil)
	if err != nil {
		e.Gaps = []string{"the agent cannot start: " + err.Error()}
		return e
	}
	e.Sandbox, e.Strength, e.Writable, e.Hidden, e.Limits = held.Sandbox, held.Strength, held.Writable, held.Hidden, l.Limits
	e.Domains, e.NetworkFiltered = held.Domains, held.Network != "open"
	if security.Network.Profile == dag.ProviderOnly {
		e.Domains, e.NetworkFiltered = nil, true
	}
	shares := !dag.HandsOver(r.Provider, r.CLI)
	if shares {
		e.Writable, e.Domains = slices.Concat(e.Writable, l.needs().Write), slices.Concat(e.Domains, l.domains())
	}
	for _, gap := range []struct {
		open bool
		text string
	}{
		{shares, "commands share the CLI's sandbox: they can read its login and its stored sessions, and reach its service"},
		{security.ListsCommands() && !e.CommandsEnforced, "the CLI cannot be held to agentCommands: any command runs, inside the sandbox"},
		{!e.MCPEnforced && security.MCP.Mode != dag.MCPProviderDefault, "MCP servers of the CLI's own settings may start, inside the sandbox"},
		{len(e.MCPServers) > 0 && r.Provider != dag.Codex, "the allowed MCP servers run beside the CLI, with its login and its network"},
		{len(e.MCPServers) > 0 && r.Provider == dag.Codex, "the allowed MCP servers run beside commands, which can read their variables"},
		{!e.HooksOff, "hooks of the CLI's own settings may run, inside the sandbox"},
		{!e.WebOff, "the CLI's web tools are offered"},
	} {
		if gap.open {
			e.Gaps = append(e.Gaps, gap.text)
		}
	}
	return e
}
