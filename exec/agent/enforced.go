package agent

import (
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/providers"
)

// Enforcement is what really holds an agent that may write.
type Enforcement struct {
	Provider string   `json:"provider"`
	Mode     dag.Mode `json:"mode"`
	// Sandbox is "none", "srt", or the provider whose own it is.
	Sandbox  string   `json:"sandbox"`
	Writable []string `json:"writable,omitempty"`
	Hidden   []string `json:"hidden,omitempty"`
	// Domains are the only hosts that the agent's commands can reach, if NetworkFiltered.
	Domains         []string `json:"domains,omitempty"`
	NetworkFiltered bool     `json:"networkFiltered"`
	providers.Limits
	// Skipped are the providers that were passed over, with the reasons.
	Skipped []string `json:"skipped,omitempty"`
	// Gaps says in words what the mode asks for and this provider leaves open.
	Gaps []string `json:"gaps,omitempty"`
}

// Enforced reports what a call would be held to. It reads the same description that Run starts.
func Enforced(r providers.Route, policy sandbox.Policy, commands []dag.Command) Enforcement {
	security := policy.Security
	e := Enforcement{Provider: r.Provider, Mode: security.Mode, Sandbox: "none", Skipped: r.Skipped}
	if security.Mode == dag.Unsafe {
		e.Gaps = []string{"nothing is confined"}
		return e
	}
	l, err := describe(r, providers.Request{Dir: policy.Worktree, Commands: commands}, policy)
	if err != nil {
		e.Gaps = []string{"the agent cannot start: " + err.Error()}
		return e
	}
	e.Sandbox, e.Writable, e.Hidden, e.Limits = r.Provider, l.job.Writable, l.job.Hidden, l.Limits
	e.Domains, e.NetworkFiltered = security.Network.AllowDomains, security.Network.Profile != dag.Open
	if security.Mode == dag.Isolated {
		l.reportJail(&e)
	}
	for _, gap := range []struct {
		open bool
		text string
	}{
		{!e.CommandsEnforced, "the CLI has no command allowlist: any command runs, inside the sandbox"},
		{!e.MCPEnforced && security.MCP.Mode != dag.MCPProviderDefault, "MCP servers of the CLI's own settings may start, inside the sandbox"},
		{len(e.MCPServers) > 0 && security.Mode == dag.Secure, "the allowed MCP servers run outside the sandbox"},
		{!e.HooksOff, "hooks of the CLI's own settings may run, inside the sandbox"},
		{!e.WebOff, "the CLI's web tools are offered"},
	} {
		if gap.open {
			e.Gaps = append(e.Gaps, gap.text)
		}
	}
	return e
}
