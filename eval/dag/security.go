package dag

// Security is a resolved security profile. Its paths may start with "~/" or be
// relative to the repo root, so that it means the same on another machine.
type Security struct {
	// Profile is the name that was asked for; Mode is the built-in one under it.
	Profile       string   `json:"profile"`
	Mode          Mode     `json:"mode"`
	AgentCommands []string `json:"agentCommands,omitempty"`
	AllowRead     []string `json:"allowRead,omitempty"`
	AllowWrite    []string `json:"allowWrite,omitempty"`
	PassEnv       []string `json:"passEnv,omitempty"`
	Network       Network  `json:"network"`
	MCP           MCP      `json:"mcp"`
	Builtin
}

// Builtin holds the lists that ship with phax and that every profile builds on.
type Builtin struct {
	// Caches are the toolchains' leaf cache folders, which stay writable.
	Caches []string `json:"caches,omitempty"`
	// Toolchains are the folders in HOME that stay readable when it is hidden.
	Toolchains []string `json:"toolchains,omitempty"`
	// Credentials are the stores that setup and gates cannot read.
	Credentials []string `json:"credentials,omitempty"`
	// SecretEnv holds globs over upper-cased names of token-like variables.
	SecretEnv []string `json:"secretEnv,omitempty"`
}

// Mode is how far agents and commands are confined.
type Mode string

// The modes, from the weakest to the strongest.
const (
	Unsafe   Mode = "unsafe"
	Secure   Mode = "secure"
	Isolated Mode = "isolated"
)

// Network says which hosts an agent's commands may reach.
type Network struct {
	Profile NetworkProfile `json:"profile"`
	// AllowDomains is complete: empty unless the profile is DevAllowlist.
	AllowDomains []string `json:"allowDomains,omitempty"`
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
