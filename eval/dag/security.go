package dag

import (
	"fmt"
	"slices"
)

// Security is a resolved security profile. Its paths may start with "~/" or be
// relative to the repo root, so that it means the same on another machine.
type Security struct {
	// Profile is the name that was asked for; Mode is the built-in one under it.
	Profile string `json:"profile" from:"-"`
	Mode    Mode   `json:"mode" from:"-"`
	// AgentCommands is nil unless it was set, which an empty list is.
	AgentCommands []string `json:"agentCommands,omitzero"`
	AllowRead     []string `json:"allowRead,omitempty" from:"filesystem.allowRead"`
	AllowWrite    []string `json:"allowWrite,omitempty" from:"filesystem.allowWrite"`
	PassEnv       []string `json:"passEnv,omitempty"`
	Network       Network  `json:"network"`
	MCP           MCP      `json:"mcp"`
	// Logins are files of this machine's to hide, besides the usual credential stores.
	Logins []string `json:"-"`
	// Dropped are the project's grants that --security took away.
	Dropped []string `json:"dropped,omitempty" from:"-"`
}

// ListsCommands reports whether the agent may run only the gates and AgentCommands.
func (s Security) ListsCommands() bool {
	return s.AgentCommands != nil && !slices.Contains(s.AgentCommands, "*")
}

// Grants names all that the profile allows beyond the default, each with its setting.
func (s Security) Grants() []string {
	var grants []string
	add := func(setting string, values ...string) {
		for _, value := range values {
			grants = append(grants, setting+" "+value)
		}
	}
	add("filesystem.allowRead", s.AllowRead...)
	add("filesystem.allowWrite", s.AllowWrite...)
	add("passEnv", s.PassEnv...)
	if s.Network.Profile == Open {
		add("network.profile", string(Open))
	}
	add("network.allowDomains", s.Network.AllowDomains...)
	for _, port := range s.Network.AllowLocal {
		add("network.allowLocal", fmt.Sprint(port))
	}
	if s.MCP.Mode != MCPDisabled {
		add("mcp.mode", string(s.MCP.Mode))
		add("mcp.allow", s.MCP.Allow...)
	}
	return grants
}

// Mode is how far agents and commands are confined.
type Mode string

// The modes, from the weakest to the strongest.
const (
	Unsafe   Mode = "unsafe"
	Secure   Mode = "secure"
	Isolated Mode = "isolated"
)

// Network says what commands may reach.
type Network struct {
	Profile NetworkProfile `json:"profile"`
	// AllowDomains are hosts besides the package registries.
	AllowDomains []string `json:"allowDomains,omitempty"`
	// AllowLocal are ports of this machine's loopback.
	AllowLocal []int `json:"allowLocal,omitempty"`
}

// NetworkProfile names a network policy.
type NetworkProfile string

// The network profiles.
const (
	ProviderOnly NetworkProfile = "provider-only"
	DevAllowlist NetworkProfile = "dev-allowlist"
	Open         NetworkProfile = "open"
)

// MCP says which MCP servers an agent may start.
type MCP struct {
	Mode MCPMode `json:"mode"`
	// Allow lists MCP config files.
	Allow []string `json:"allow,omitempty"`
}

// MCPMode names an MCP policy.
type MCPMode string

// The MCP modes.
const (
	MCPDisabled        MCPMode = "disabled"
	MCPLocalOnly       MCPMode = "local-only"
	MCPAllowlist       MCPMode = "allowlist"
	MCPProviderDefault MCPMode = "provider-default"
)
