package preflight

import (
	"context"
	"fmt"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// Agents refuses a phase that no provider can do, or whose provider cannot run here.
func Agents(ctx context.Context, s *Subject) error {
	// Phases that ask for the same have the same routes.
	type wish struct {
		choice, escalate dag.Choice
		budgeted         bool
	}
	checked := map[wish]bool{}
	for _, due := range s.Due {
		phase := due.Phase
		key := wish{choice: phase.Choice, escalate: phase.Escalate, budgeted: phase.BudgetUSD > 0}
		if !due.CallsAgent || checked[key] {
			continue
		}
		checked[key] = true
		for _, choice := range []dag.Choice{phase.Choice, phase.Escalate} {
			if err := s.checkRoute(ctx, phase, choice); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Subject) checkRoute(ctx context.Context, phase dag.Phase, choice dag.Choice) error {
	routes, err := s.Routes(phase, choice)
	if err != nil {
		return fmt.Errorf("phase %s: %w", phase.ID, err)
	}
	var login string
	if s.isLocal() {
		login, err = s.Machine.Preflight(ctx, routes[0], s.Spec.Config)
		if err != nil {
			return err
		}
	}
	Announce(s.Notify, routes[0], login)
	return nil
}

// Announce says how a route differs from what was asked for and, if it is known, which login pays.
func Announce(notify func(message string), route providers.Route, login string) {
	for _, skipped := range route.Skipped {
		notify("skipped " + skipped)
	}
	if route.Warning != "" {
		notify("warning: " + route.Warning)
	}
	if login != "" {
		notify(route.Provider + ": " + login)
	}
}
