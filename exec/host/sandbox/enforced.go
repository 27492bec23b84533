package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// Enforcement is what holds on this machine for commands: the agent's, setup, gates and command phases.
type Enforcement struct {
	Mode dag.Mode `json:"mode"`
	// Sandbox names the mechanism, or is "none".
	Sandbox  string   `json:"sandbox"`
	Strength Strength `json:"strength,omitempty"`
	// Writable are the user's own paths that commands can change.
	Writable []string `json:"writable,omitempty"`
	Hidden   []string `json:"hidden,omitempty"`
	// WithheldEnv names the variables that commands do not get.
	WithheldEnv []string `json:"withheldEnv,omitempty"`
	// Network is "open", or "filtered" to Domains.
	Network string   `json:"network"`
	Domains []string `json:"domains,omitempty"`
	// Grants are what the profile allows beyond the default.
	Grants []string `json:"grants,omitempty"`
	// Gaps are what the mechanism cannot stop here.
	Gaps        []string `json:"gaps,omitempty"`
	ToGetTheBox string   `json:"toGetTheBox,omitempty"`
}

var unconfined = Enforcement{Mode: dag.Unsafe, Sandbox: "none", Network: "open"}

// Enforced describes what the sandbox enforces.
func (s *Sandbox) Enforced() Enforcement {
	if !s.policy.confines() {
		return unconfined
	}
	l := s.layout
	security := s.policy.Security
	e := Enforcement{
		Mode:        security.Mode,
		Sandbox:     "namespaces",
		Strength:    s.walls.strength(),
		Network:     "open",
		Writable:    l.paths(writable),
		Hidden:      l.paths(hidden, checkout),
		WithheldEnv: l.withheld,
		Grants:      security.Grants(),
	}
	if e.Strength == Fence {
		e.Sandbox, e.Gaps = fenceMechanism()
		e.Gaps = slices.Concat([]string{"the network, local services included, can be reached"}, e.Gaps)
		e.Gaps = append(e.Gaps, "/tmp is shared, and the names of hidden files can be listed")
		e.ToGetTheBox = toGetTheBox()
	} else if security.Network.Profile != dag.Open {
		e.Network = "filtered"
		e.Domains = hostNames(l.network.Hosts)
	}
	return e
}

// String says in one line which strength is in force, what stays open, and how to get the box.
func (e Enforcement) String() string {
	switch e.Strength {
	case Box:
		return fmt.Sprintf("%s, in the box", e.Mode)
	case Fence:
		gaps := strings.Join(e.Gaps, "; ")
		return fmt.Sprintf("%s, in the fence (%s), where %s; %s", e.Mode, e.Sandbox, gaps, e.ToGetTheBox)
	}
	return "unsafe: agents and gates can do anything that you can"
}
