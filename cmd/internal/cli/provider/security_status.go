package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/checkout"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

type SecurityStatusCmd struct {
	Security string `placeholder:"MODE" help:"The security profile to describe, instead of the configured one."`
	JSON     bool   `help:"Print JSON."`
}

func (SecurityStatusCmd) Help() string {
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

func (c SecurityStatusCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	policy, done := checkout.Policy(env.Ctx, p)
	defer done()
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
			tried.Security.Mode, tried.Security.Network = probe.Mode, dag.Network{Profile: dag.DevAllowlist}
		}
		var err error
		if probe.Provider == "" {
			_, err = sandbox.Check(env.Ctx, tried)
		} else {
			_, err = agent.Preflight(env.Ctx, route(probe.Provider), tried)
		}
		if probe.Ready = err == nil; err != nil {
			probe.Problem = fault.From(err)
		}
	})
	// A policy that does not work has failed its probes too.
	enforced, _ := sandbox.Check(env.Ctx, policy)
	for _, probe := range report.Probes {
		switch {
		case !probe.Ready || probe.Mode != report.Mode:
		case probe.Provider == "":
			report.Commands = &enforced
		case routing.Providers[probe.Provider].Enabled:
			report.Agents = append(report.Agents, agent.Enforced(route(probe.Provider), policy, enforced, nil))
		}
	}
	if err := env.Ctx.Err(); err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(env, report)
	}
	report.print(env)
	return nil
}

func (r securityReport) print(env *cli.Env) {
	env.Printf("Profile: %s\nMode:    %s\n\n", r.Profile, r.Mode)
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
	env.Printf("%s", cli.Table(rows))
	if len(problems) > 0 {
		env.Printf("\nWhy not:\n  %s\n", strings.Join(problems, "\n  "))
	}
	list := func(label string, items []string) {
		if len(items) > 0 {
			env.Printf("  %-10s %s\n", label, strings.Join(items, "\n"+strings.Repeat(" ", 13)))
		}
	}
	if e := r.Commands; e != nil {
		env.Printf("\nSetup, gates and the agent's commands (sandbox: %s)\n", strings.TrimPrefix(string(e.Strength)+", "+e.Sandbox, ", "))
		if e.Mode != dag.Unsafe {
			list("write", append([]string{"the worktree, and a private .git, HOME, TMPDIR and caches"}, e.Writable...))
		}
		list("hidden", e.Hidden)
		list("withheld", e.WithheldEnv)
		list("network", hostsText(e.Network != "open", e.Domains))
		list("granted", e.Grants)
		list("left open", e.Gaps)
		if e.ToGetTheBox != "" {
			env.Printf("  This is the fence; %s\n", e.ToGetTheBox)
		}
	}
	for _, e := range r.Agents {
		env.Printf("\n%s (sandbox: %s)\n", e.Provider, e.Sandbox)
		if e.CommandsEnforced {
			list("commands", append([]string{"the gates"}, e.Commands...))
		} else {
			list("commands", []string{"any"})
		}
		list("MCP", e.MCPServers)
		if !slices.Equal(e.Domains, r.Commands.Domains) || e.NetworkFiltered != (r.Commands.Network != "open") {
			list("network", hostsText(e.NetworkFiltered, e.Domains))
		}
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
