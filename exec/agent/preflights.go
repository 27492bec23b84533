package agent

import (
	"context"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

// Preflights remembers the providers that have passed their Preflight. It is safe for concurrent use.
type Preflights struct {
	mu     sync.Mutex
	logins map[providerInMode]providers.Account
}

type providerInMode struct {
	provider string
	mode     dag.Mode
}

// Check is Preflight, done once for each provider and mode.
func (p *Preflights) Check(
	ctx context.Context, route providers.Route, policy sandbox.Policy,
) (providers.Account, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := providerInMode{route.Provider, policy.Security.Mode}
	if login, passed := p.logins[key]; passed {
		return login, nil
	}
	login, err := Preflight(ctx, route, policy)
	if err != nil {
		return login, err
	}
	if p.logins == nil {
		p.logins = map[providerInMode]providers.Account{}
	}
	p.logins[key] = login
	return login, nil
}
