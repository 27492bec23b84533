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

// Enforced reports what a call would be held to, given what holds for commands.
// It reads the same description that Run starts.
func Enforced(r providers.Route, policy sandbox.Policy, held sandbox.Enforcement, gates []dag.Command) Enforcement {
	security := policy.Security
	e := Enforcement{Provider: r.Provider, Mode: security.Mode, Sandbox: "none", Skipped: r.Skipped}
	if security.Mode == dag.Unsafe {
		e.Gaps = []string{"nothing is confined"}
		return e
	}
	p, err := describe(r, providers.Request{Commands: gates}, policy, nil)
	if err != nil {
		e.Gaps = []string{"the agent cannot start: " + err.Error()}
		return e
	}
	e.Sandbox = held.Sandbox
	e.Strength = held.Strength
	e.Writable = held.Writable
	e.Hidden = held.Hidden
	e.Limits = p.Limits
	e.Domains = held.Domains
	e.NetworkFiltered = held.Network != "open"
	if security.Network.Profile == dag.ProviderOnly {
		e.Domains = nil
		e.NetworkFiltered = true
	}
	shares := !dag.HandsOver(r.Provider, r.CLI)
	if shares {
		e.Writable = slices.Concat(e.Writable, p.needs().Write)
		e.Domains = slices.Concat(e.Domains, p.domains())
	}
	e.Gaps = gaps(e.Limits, security, r.Provider, shares)
	return e
}

// gaps says what a mode asks for and a provider's limits leave open.
func gaps(limits providers.Limits, security dag.Security, provider string, sharesSandbox bool) (open []string) {
	if sharesSandbox {
		open = append(open,
			"commands share the CLI's sandbox: they can read its login and its stored sessions, and reach its service")
	}
	if security.ListsCommands() && !limits.CommandsEnforced {
		open = append(open, "the CLI cannot be held to agentCommands: any command runs, inside the sandbox")
	}
	if !limits.MCPEnforced && security.MCP.Mode != dag.MCPProviderDefault {
		open = append(open, "MCP servers of the CLI's own settings may start, inside the sandbox")
	}
	switch {
	case len(limits.MCPServers) == 0:
	case provider == dag.Codex:
		open = append(open, "the allowed MCP servers run beside commands, which can read their variables")
	default:
		open = append(open, "the allowed MCP servers run beside the CLI, with its login and its network")
	}
	if !limits.HooksOff {
		open = append(open, "hooks of the CLI's own settings may run, inside the sandbox")
	}
	if !limits.WebOff {
		open = append(open, "the CLI's web tools are offered")
	}
	return open
}
