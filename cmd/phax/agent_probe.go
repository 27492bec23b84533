package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/eval"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/providers"
)

type agentProbeCmd struct {
	Security string `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON     bool   `help:"Print JSON."`
}

func (agentProbeCmd) Help() string {
	return `Asks each provider's CLI for its version and tries its sandbox. No model is called, so a
login is named but not tested.`
}

type probedProvider struct {
	Provider   string `json:"provider"`
	Executable string `json:"executable"`
	Enabled    bool   `json:"enabled"`
	// Available says that the program runs, and Ready that it can do so in the security mode.
	Available bool   `json:"available"`
	Ready     bool   `json:"ready"`
	Version   string `json:"version,omitempty"`
	Login     string `json:"login,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

func (c agentProbeCmd) Run(a *app) error {
	p, routing, err := a.routedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	policy, done := a.checkoutPolicy(p)
	defer done()
	probed := iter.Map(slices.Sorted(maps.Keys(routing.Providers)), func(id *string) probedProvider {
		provider := routing.Providers[*id]
		r := providers.Route{Provider: *id, CLI: provider.CLI}
		result := probedProvider{Provider: *id, Executable: provider.Executable, Enabled: provider.Enabled}
		var err error
		if result.Version, err = agent.Version(a.ctx, r); err == nil {
			result.Available = true
			var login providers.Account
			login, err = agent.Preflight(a.ctx, r, policy)
			result.Login = login.String()
		}
		if result.Ready = err == nil; err != nil {
			result.Problem = err.Error()
		}
		return result
	})
	if err := a.ctx.Err(); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(a, probed)
	}
	rows := [][]string{{"PROVIDER", "ROUTING", "VERSION", "STATUS"}}
	for _, r := range probed {
		rows = append(rows, []string{r.Provider, enabledText(r.Enabled), cmp.Or(r.Version, "-"), cmp.Or(r.Problem, "ready, with "+r.Login)})
	}
	a.printf("%s", agentTable(rows))
	return nil
}

func enabledText(enabled bool) string {
	if enabled {
		return "enabled"
	}
	return "disabled"
}
