package provider

import (
	"cmp"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/probe"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/host/sandbox"
)

type SecurityStatusCmd struct {
	Security string `placeholder:"MODE" help:"The security profile to describe, instead of the configured one."`
	JSON     bool   `help:"Print JSON."`
}

func (SecurityStatusCmd) Help() string {
	return `Starts each sandbox to see which modes work here, for commands and for each provider, and
then lists what the profile in use enforces and leaves open. It calls no model.`
}

func (c SecurityStatusCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	found, err := probe.Security(env.Ctx, p, routing)
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(env, found)
	}
	env.Printf("Profile: %s\nMode:    %s\n\n", found.Profile, found.Mode)
	printProbes(env, found.Probes)
	if found.Commands != nil {
		printCommandLimits(env, found.Commands)
	}
	for _, enforced := range found.Agents {
		printAgentLimits(env, enforced, found.Commands)
	}
	return nil
}

func printProbes(env *cli.Env, probes []probe.ModeProbe) {
	rows := [][]string{{"", "SECURE", "ISOLATED", "UNSAFE"}}
	var problems []string
	for ofProvider := range slices.Chunk(probes, len(probe.Modes)) {
		row := []string{cmp.Or(ofProvider[0].Provider, "setup and gates")}
		for _, p := range ofProvider {
			if p.Ready {
				row = append(row, "ready")
				continue
			}
			row = append(row, "no")
			problem := p.Problem.Message
			if p.Problem.Next != "" {
				problem += "\n    " + p.Problem.Next
			}
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
		rows = append(rows, row)
	}
	env.Printf("%s", table(rows))
	if len(problems) > 0 {
		env.Printf("\nWhy not:\n  %s\n", strings.Join(problems, "\n  "))
	}
}

func printCommandLimits(env *cli.Env, e *sandbox.Enforcement) {
	kind := strings.TrimPrefix(string(e.Strength)+", "+e.Sandbox, ", ")
	env.Printf("\nSetup, gates and the agent's commands (sandbox: %s)\n", kind)
	if e.Mode != dag.Unsafe {
		const always = "the worktree, and a private .git, HOME, TMPDIR and caches"
		printList(env, "write", append([]string{always}, e.Writable...))
	}
	printList(env, "hidden", e.Hidden)
	printList(env, "withheld", e.WithheldEnv)
	printList(env, "network", hostsText(filtersNetwork(e), e.Domains))
	printList(env, "granted", e.Grants)
	printList(env, "left open", e.Gaps)
	if e.ToGetTheBox != "" {
		env.Printf("  This is the fence; %s\n", e.ToGetTheBox)
	}
}

// printAgentLimits leaves out a network that is the same as the commands'.
func printAgentLimits(env *cli.Env, e agent.Enforcement, commands *sandbox.Enforcement) {
	env.Printf("\n%s (sandbox: %s)\n", e.Provider, e.Sandbox)
	if e.CommandsEnforced {
		printList(env, "commands", append([]string{"the gates"}, e.Commands...))
	} else {
		printList(env, "commands", []string{"any"})
	}
	printList(env, "MCP", e.MCPServers)
	if !slices.Equal(e.Domains, commands.Domains) || e.NetworkFiltered != filtersNetwork(commands) {
		printList(env, "network", hostsText(e.NetworkFiltered, e.Domains))
	}
	printList(env, "left open", e.Gaps)
}

func filtersNetwork(e *sandbox.Enforcement) bool { return e.Network != "open" }

// printList prints items under one another, with a label before the first.
func printList(env *cli.Env, label string, items []string) {
	for _, item := range items {
		env.Printf("  %-10s %s\n", label, item)
		label = ""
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
