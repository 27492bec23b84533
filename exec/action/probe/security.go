package probe

import (
	"context"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/checkout"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
)

// SecurityReport says which modes work here, and what the profile in use enforces.
type SecurityReport struct {
	Profile string   `json:"profile"`
	Mode    dag.Mode `json:"mode"`
	// Probes has one for each of Modes: first for setup and gates, and then for each provider.
	Probes []ModeProbe `json:"probes"`
	// Commands and Agents are left out where the mode does not work, since nothing would run.
	Commands *sandbox.Enforcement `json:"commands,omitempty"`
	Agents   []agent.Enforcement  `json:"agents,omitempty"`
}

// ModeProbe says whether a provider, or else setup and gates, can run in a mode.
type ModeProbe struct {
	Provider string       `json:"provider,omitempty"`
	Mode     dag.Mode     `json:"mode"`
	Ready    bool         `json:"ready"`
	Problem  *fault.Error `json:"problem,omitempty"`
}

// Modes are the security modes, the strictest first.
var Modes = []dag.Mode{dag.Secure, dag.Isolated, dag.Unsafe}

// Security starts each sandbox, for commands and for each provider.
func Security(ctx context.Context, p *eval.Project, routing dag.Routing) (SecurityReport, error) {
	policy, done := checkout.Policy(ctx, p)
	defer done()
	report := SecurityReport{Profile: policy.Security.Profile, Mode: policy.Security.Mode}
	for _, provider := range append([]string{""}, slices.Sorted(maps.Keys(routing.Providers))...) {
		for _, mode := range Modes {
			report.Probes = append(report.Probes, ModeProbe{Provider: provider, Mode: mode})
		}
	}
	iter.ForEach(report.Probes, func(m *ModeProbe) { m.try(ctx, routing, policy) })

	// A policy that does not work has failed its probes too.
	enforced, _ := sandbox.Check(ctx, policy)
	for _, m := range report.Probes {
		if !m.Ready || m.Mode != report.Mode {
			continue
		}
		if m.Provider == "" {
			report.Commands = &enforced
		} else if routing.Providers[m.Provider].Enabled {
			report.Agents = append(report.Agents, agent.Enforced(routeTo(routing, m.Provider), policy, enforced, nil))
		}
	}
	return report, ctx.Err()
}

func (m *ModeProbe) try(ctx context.Context, routing dag.Routing, policy sandbox.Policy) {
	if m.Mode != policy.Security.Mode {
		policy.Security.Mode = m.Mode
		// Another mode would come with another profile's network.
		policy.Security.Network = dag.Network{Profile: dag.DevAllowlist}
	}
	var err error
	if m.Provider == "" {
		_, err = sandbox.Check(ctx, policy)
	} else {
		_, err = agent.Preflight(ctx, routeTo(routing, m.Provider), policy)
	}
	m.Ready = err == nil
	if err != nil {
		m.Problem = fault.From(err)
	}
}
