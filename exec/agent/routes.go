package agent

import (
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

// Wish is what a call asks of the routing.
type Wish struct {
	dag.Choice
	Mode dag.Mode
	// Priority replaces the routing's order of providers.
	Priority []string
	// Budgeted leaves out the routes whose cost cannot be counted.
	Budgeted bool
}

// Resolve returns the routes that can make a call, the first being preferred.
func Resolve(routing dag.Routing, wish Wish) ([]providers.Route, error) {
	routes, err := route.Resolve(routing, wish.Choice, wish.Mode, wish.Priority)
	if err != nil {
		return nil, fault.New(fault.Preflight, "%v", err).Then("phax agent models")
	}
	if !wish.Budgeted {
		return routes, nil
	}
	if first := routes[0]; !first.Priced {
		const unpriced = "a budget cannot be held, because %s on %s has no known price: " +
			"give it one in providers.cue, or drop the budget"
		return nil, fault.New(fault.Preflight, unpriced, first.Model, first.Provider).Then("phax agent models")
	}
	return slices.DeleteFunc(routes, func(r providers.Route) bool { return !r.Priced }), nil
}
