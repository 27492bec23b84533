package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/providers"
)

type securityStatusCmd struct {
	Security string `placeholder:"MODE" help:"The security profile to describe, instead of the configured one."`
	JSON     bool   `help:"Print JSON."`
}

func (securityStatusCmd) Help() string {
	return `Starts each sandbox to see which modes work here, for commands and for each provider, and
then lists what the profile in use enforces and leaves open. It calls no model.`
}

type securityReport struct {
	Profile string      `json:"profile"`
	Mode    dag.Mode    `json:"mode"`
	Probes  []modeProbe `json:"probes"`
	// Commands and Agents are left out where the mode does not work, since nothing would run.
	Commands *sandbox.Enforcement `json:"commands,omitempty"`
	Agents   []agent.Enforcement  `json:"agents,omitempty"`
}

// modeProbe says whether a provider, or else setup and gates, can run in a mode.
type modeProbe struct {
	Provider string       `json:"provider,omitempty"`
	Mode     dag.Mode     `json:"mode"`
	Ready    bool         `json:"ready"`
	Problem  *fault.Error `json:"problem,omitempty"`
}

var securityModes = []dag.Mode{dag.Secure, dag.Isolated, dag.Unsafe}

func (c securityStatusCmd) Run(a *app) error {
	p, routing, err := a.routedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	policy := a.checkoutPolicy(p)
	report := securityReport{Profile: policy.Security.Profile, Mode: policy.Security.Mode}
	for _, provider := range append([]string{""}, slices.Sorted(maps.Keys(routing.Providers))...) {
		for _, mode := range securityModes {
			report.Probes = append(report.Probes, modeProbe{Provider: provider, Mode: mode})
		}
	}
	route := func(id string) providers.Route { return providers.Route{Provider: id, CLI: routing.Providers[id].CLI} }
	iter.ForEach(report.Probes, func(probe *modeProbe) {
		tried := policy
		if probe.Mode != policy.Security.Mode {
			// Another mode would come with another profile's network.
			tried.Security.Mode, tried.Security.Network = probe.Mode, dag.Network{Profile: dag.ProviderOnly}
		}
		var err error
		if probe.Provider == "" {
			err = sandbox.Check(a.ctx, tried)
		} else {
			_, err = agent.Preflight(a.ctx, route(probe.Provider), tried)
		}
		if probe.Ready = err == nil; err != nil {
			probe.Problem = fault.From(err)
		}
	})
	for _, probe := range report.Probes {
		switch {
		case !probe.Ready || probe.Mode != report.Mode:
		case probe.Provider == "":
			report.Commands = new(policy.Enforced())
		case routing.Providers[probe.Provider].Enabled:
			report.Agents = append(report.Agents, agent.Enforced(route(probe.Provider), policy, nil))
		}
	}
	if err := a.ctx.Err(); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(a, report)
	}
	report.print(a)
	return nil
}

// checkoutPolicy is the policy for what runs in the user's checkout, which it cannot write.
func (a *app) checkoutPolicy(p *eval.Project) sandbox.Policy {
	policy := sandbox.Policy{Security: p.Config.Security, Root: p.Root, Worktree: p.Root, Home: p.Config.Home}
	if repo, err := git.Open(a.ctx, p.Root); err == nil {
		policy.GitDir = repo.Common
		repo.Close()
	}
	return policy
}

func (r securityReport) print(a *app) {
	a.printf("Profile: %s\nMode:    %s\n\n", r.Profile, r.Mode)
	rows := [][]string{{"", "SECURE", "ISOLATED", "UNSAFE"}}
	var problems []string
	for probes := range slices.Chunk(r.Probes, len(securityModes)) {
		row := []string{cmp.Or(probes[0].Provider, "setup and gates")}
		for _, probe := range probes {
			if probe.Ready {
				row = append(row, "ready")
				continue
			}
			row = append(row, "no")
			if text := strings.TrimSuffix(probe.Problem.Message+"\n    "+probe.Problem.Next, "\n    "); !slices.Contains(problems, text) {
				problems = append(problems, text)
			}
		}
		rows = append(rows, row)
	}
	a.printf("%s", agentTable(rows))
	if len(problems) > 0 {
		a.printf("\nWhy not:\n  %s\n", strings.Join(problems, "\n  "))
	}
	list := func(label string, items []string) {
		if len(items) > 0 {
			a.printf("  %-10s %s\n", label, strings.Join(items, "\n"+strings.Repeat(" ", 13)))
		}
	}
	if e := r.Commands; e != nil {
		a.printf("\nSetup and gates (sandbox: %s)\n", e.Sandbox)
		if e.Mode != dag.Unsafe {
			list("write", append([]string{"the worktree and a private TMPDIR"}, e.Writable...))
		}
		list("hidden", e.Hidden)
		list("withheld", e.WithheldEnv)
		list("network", hostsText(e.Network != "open", e.Domains))
		list("left open", e.Gaps)
	}
	for _, e := range r.Agents {
		a.printf("\n%s (sandbox: %s)\n", e.Provider, e.Sandbox)
		if e.CommandsEnforced {
			list("commands", append([]string{"the gates"}, e.Commands...))
		}
		list("MCP", e.MCPServers)
		list("network", hostsText(e.NetworkFiltered, e.Domains))
		list("left open", e.Gaps)
	}
}

func hostsText(filtered bool, domains []string) []string {
	switch {
	case !filtered:
		return []string{"any host"}
	case len(domains) == 0:
		return []string{"no host"}
	}
	return domains
}
