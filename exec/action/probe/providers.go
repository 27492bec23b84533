// Package probe tries this machine's agent CLIs and sandboxes, to say which of them work. It calls no model.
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
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

// Provider is what was found of one provider's CLI.
type Provider struct {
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

// Providers tries every provider under the project's security, and returns them in the order of their names.
func Providers(ctx context.Context, p *eval.Project, routing dag.Routing) ([]Provider, error) {
	policy, done := checkout.Policy(ctx, p)
	defer done()
	found := iter.Map(slices.Sorted(maps.Keys(routing.Providers)), func(id *string) Provider {
		return tryProvider(ctx, routing, *id, policy)
	})
	return found, ctx.Err()
}

func tryProvider(ctx context.Context, routing dag.Routing, id string, policy sandbox.Policy) Provider {
	configured := routing.Providers[id]
	found := Provider{Provider: id, Executable: configured.Executable, Enabled: configured.Enabled}
	version, err := agent.Version(ctx, routeTo(routing, id))
	found.Version = version
	if err != nil {
		found.Problem = err.Error()
		return found
	}
	found.Available = true
	login, err := agent.Preflight(ctx, routeTo(routing, id), policy)
	found.Login = login.String()
	if err != nil {
		found.Problem = err.Error()
		return found
	}
	found.Ready = true
	return found
}

// routeTo returns a route that names no model, which is enough to start a provider's CLI.
func routeTo(routing dag.Routing, id string) providers.Route {
	return providers.Route{Provider: id, CLI: routing.Providers[id].CLI}
}
