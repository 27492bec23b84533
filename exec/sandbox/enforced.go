package sandbox

import "phax.dev/phax/eval/dag"

// Enforcement is what holds for setup, gates and command phases on this machine.
type Enforcement struct {
	Mode dag.Mode `json:"mode"`
	// Sandbox names the mechanism, or is "none".
	Sandbox  string   `json:"sandbox"`
	Writable []string `json:"writable,omitempty"`
	Hidden   []string `json:"hidden,omitempty"`
	// WithheldEnv names the variables that commands do not get.
	WithheldEnv []string `json:"withheldEnv,omitempty"`
	// Network is "open", or "filtered" to Domains.
	Network string   `json:"network"`
	Domains []string `json:"domains,omitempty"`
	// Gaps are what the mechanism cannot stop here.
	Gaps []string `json:"gaps,omitempty"`
}

// Enforced describes what Command enforces.
func (p Policy) Enforced() Enforcement {
	e := Enforcement{Mode: p.Security.Mode, Sandbox: "none", Network: "open"}
	if e.Mode == dag.Unsafe {
		return e
	}
	e.Writable, e.Hidden, e.WithheldEnv = p.writable(), p.Hidden(), p.SecretEnv()
	if e.Mode == dag.Secure {
		e.Sandbox, e.Gaps = confinement()
		return e
	}
	e.Sandbox, e.Network, e.Domains = "srt", "filtered", p.Security.Network.AllowDomains
	e.Hidden = resolveAll(append([]string{p.layout().userHome, p.Home}, e.Hidden...))
	return e
}
