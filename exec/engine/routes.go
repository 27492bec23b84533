package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// routes returns who can make a phase's calls with the given choice, the first being preferred.
func (e *Engine) routes(spec *state.Spec, phase dag.Phase, choice dag.Choice) ([]providers.Route, error) {
	routing, err := e.routing()
	if err != nil {
		return nil, err
	}
	return agent.Resolve(routing, agent.Wish{
		Choice:   dag.Choice{Model: cmp.Or(choice.Model, phase.Model), Effort: cmp.Or(choice.Effort, phase.Effort)},
		Mode:     spec.Config.Security.Mode,
		Priority: spec.Priority,
		Budgeted: spec.BudgetUSD != 0 || phase.BudgetUSD != 0,
	})
}

// limits holds when each provider's usage limit ends.
type limits struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (l *limits) set(provider string, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.until == nil {
		l.until = map[string]time.Time{}
	}
	l.until[provider] = until
}

// pick returns the route to use now: that of the provider whose session the work is
// in, else the first, among those with no limit. If all have one, it returns the
// route whose limit ends first, and when.
func (l *limits) pick(routes []providers.Route, current string) (providers.Route, time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	limited := func(r providers.Route) bool { return l.until[r.Provider].After(now) }
	if free := slices.DeleteFunc(slices.Clone(routes), limited); len(free) > 0 {
		inSession := slices.IndexFunc(free, func(r providers.Route) bool { return r.Provider == current })
		return free[max(0, inSession)], time.Time{}
	}
	first := slices.MinFunc(routes, func(a, b providers.Route) int {
		return l.until[a.Provider].Compare(l.until[b.Provider])
	})
	return first, l.until[first.Provider]
}
