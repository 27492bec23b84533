package provider

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/checkout"
	"phax.dev/phax/providers"
)

type ProbeCmd struct {
	Security string `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON     bool   `help:"Print JSON."`
}

func (ProbeCmd) Help() string {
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

func (c ProbeCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	policy, done := checkout.Policy(env.Ctx, p)
	defer done()
	probed := iter.Map(slices.Sorted(maps.Keys(routing.Providers)), func(id *string) probedProvider {
		provider := routing.Providers[*id]
		r := providers.Route{Provider: *id, CLI: provider.CLI}
		result := probedProvider{Provider: *id, Executable: provider.Executable, Enabled: provider.Enabled}
		var err error
		if result.Version, err = agent.Version(env.Ctx, r); err == nil {
			result.Available = true
			var login providers.Account
			login, err = agent.Preflight(env.Ctx, r, policy)
			result.Login = login.String()
		}
		if result.Ready = err == nil; err != nil {
			result.Problem = err.Error()
		}
		return result
	})
	if err := env.Ctx.Err(); err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(env, probed)
	}
	rows := [][]string{{"PROVIDER", "ROUTING", "VERSION", "STATUS"}}
	for _, r := range probed {
		rows = append(rows, []string{r.Provider, enabledText(r.Enabled), cmp.Or(r.Version, "-"), cmp.Or(r.Problem, "ready, with "+r.Login)})
	}
	env.Printf("%s", cli.Table(rows))
	return nil
}

func enabledText(enabled bool) string {
	if enabled {
		return "enabled"
	}
	return "disabled"
}
