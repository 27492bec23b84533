// Package route chooses the provider, model and effort for a request.
package route

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// hubOnly is an effort that no other provider has anything like.
const hubOnly = "ultracode"

// Resolve walks the priority, the configured one if nil, and ends at Claude Code.
// The first route is the choice; the others are where a phase goes at a usage limit.
func Resolve(r dag.Routing, c dag.Choice, mode dag.Mode, priority []string) ([]providers.Route, error) {
	if efforts := dag.Efforts(); !slices.Contains(efforts, c.Effort) {
		hint := suggest(c.Effort, efforts, "the levels are "+strings.Join(efforts, ", "))
		return nil, fmt.Errorf("unknown effort %q%s", c.Effort, hint)
	}
	w := walk{r, Catalog(r)}
	req, err := w.catalog.request(r, c)
	if err != nil {
		return nil, err
	}
	forced := len(priority) > 0
	if !forced {
		priority = r.ProviderPriority
	}
	var routes []providers.Route
	var skipped, seen []string
	for _, id := range append(slices.Clone(priority), dag.Hub) {
		id = strings.TrimSpace(id) // as in --provider-priority "a, b"
		provider, known := r.Providers[id]
		if !known {
			ids := slices.Sorted(maps.Keys(r.Providers))
			hint := suggest(id, ids, "the providers are "+strings.Join(ids, ", "))
			return nil, fmt.Errorf("unknown provider %q%s", id, hint)
		}
		// A disabled provider is reported as skipped only if it was asked for by name.
		if slices.Contains(seen, id) || !provider.Enabled && !forced && id != dag.Hub {
			continue
		}
		seen = append(seen, id)
		route, err := w.route(id, req, mode)
		if err != nil {
			skipped = append(skipped, fmt.Sprintf("%s: %v", id, err))
			continue
		}
		route.Skipped = slices.Clone(skipped)
		routes = append(routes, route)
	}
	// A model that nothing stands for can still go to its own provider.
	if len(routes) == 0 && !forced && !slices.Contains(seen, req.Provider) {
		route, err := w.route(req.Provider, req, mode)
		if err == nil {
			return []providers.Route{route}, nil
		}
		skipped = append(skipped, fmt.Sprintf("%s: %v", req.Provider, err))
	}
	if len(routes) == 0 {
		reasons := strings.Join(skipped, "; ")
		return nil, fmt.Errorf("no provider can run %s at effort %s (%s)", c.Model, c.Effort, reasons)
	}
	return routes, nil
}

type walk struct {
	dag.Routing
	catalog catalog
}

// route returns the way to serve req on one provider, or the reason to pass it over.
func (w walk) route(id string, req request, mode dag.Mode) (providers.Route, error) {
	provider := w.Providers[id]
	switch {
	case !provider.Enabled:
		return providers.Route{}, errors.New("it is disabled; " +
			"`phax agent setup providers --write` enables the installed providers")
	case mode == dag.Secure && !dag.HandsOver(id, provider.CLI):
		return providers.Route{}, errors.New("it " + dag.SharesItsLogin)
	case req.effort == hubOnly && id != dag.Hub:
		return providers.Route{}, errors.New("effort " + hubOnly + " exists only on " + dag.Hub)
	}
	m, ok := w.match(id, req)
	switch {
	case !ok || m.relation == dag.NoEquivalent:
		return providers.Route{}, fmt.Errorf("it has no equivalent of %s", req.id)
	case m.relation == dag.Downgrade && !w.AllowDowngrade && id != dag.Hub:
		return providers.Route{}, fmt.Errorf("%s would be a downgrade from %s, and allowDowngrade is off", m.ID, req.id)
	}
	effort := clamp(m.effort, m.Efforts)
	if m.relation == dag.Exact && effort != m.effort && effort != "" {
		m.relation = dag.SameClass
	}
	warning := req.warning
	if m.relation == dag.Downgrade {
		warning = fmt.Sprintf("%s on %s is a downgrade from %s", m.ID, id, req.id)
	} else if m.Deprecated() {
		warning = cmp.Or(warning, "model "+m.ID+" is deprecated")
	}
	return providers.Route{
		Provider:     id,
		Family:       m.Family,
		Model:        m.ID,
		Effort:       effort,
		Relationship: m.relation,
		Priced:       reportsCost(provider.CLI) || m.Price != dag.Price{},
		Price:        m.Price,
		MaxJobs:      provider.MaxJobs,
		Warning:      warning,
		CLI:          provider.CLI,
	}, nil
}

// reportsCost leaves out Claude Code, which only guesses the price of a model that it does not know.
func reportsCost(cli dag.CLI) bool {
	readsCost := func(rule dag.EventRule) bool { return rule.CostUSD != "" }
	return cli.Declared != nil && slices.ContainsFunc(cli.Declared.Events, readsCost)
}

// clamp returns the offered effort nearest to the wanted one, the lower of two as near.
func clamp(want string, offered []string) string {
	if len(offered) == 0 {
		return ""
	}
	return slices.MinFunc(offered, func(a, b string) int { return distance(want, a) - distance(want, b) })
}

func distance(want, effort string) int {
	d := slices.Index(dag.Efforts(), effort) - slices.Index(dag.Efforts(), want)
	if d > 0 {
		return 2*d + 1
	}
	return -2 * d
}
