package route

import (
	"cmp"
	"slices"

	"phax.dev/phax/eval/dag"
)

// match is a model and effort that can stand for a request.
type match struct {
	Entry
	effort   string
	relation dag.Relationship
}

// match returns the model itself if the provider has its family, else its equivalent.
func (w walk) match(provider string, req request) (match, bool) {
	own := w.catalog.where(func(e Entry) bool { return e.Provider == provider })
	if len(w.Providers[provider].Families[req.Family].Models) > 0 {
		model := req.Entry
		if listed, ok := own.find(req.id); ok {
			model = listed
		}
		model.ID = req.id
		return match{model, req.effort, dag.Exact}, true
	}
	hub, ok := w.toHub(req)
	if !ok || provider == dag.Hub {
		return hub, ok
	}
	m, ok := w.fromHub(own, hub)
	m.relation = worse(hub.relation, m.relation)
	return m, ok
}

// toHub returns the Claude model that stands for req.
func (w walk) toHub(req request) (match, bool) {
	if req.Provider == dag.Hub {
		hub := match{req.Entry, req.effort, dag.Exact}
		hub.ID = req.id
		return hub, true
	}
	if hub, ok := w.edge(req.Entry, cmp.Or(clamp(req.effort, req.Efforts), req.effort)); ok {
		switch hub.relation {
		case dag.Upgrade:
			hub.relation = dag.Downgrade
		case dag.Downgrade:
			hub.relation = dag.Upgrade
		}
		return hub, true
	}
	return match{}, false
}

// edge returns what the equivalence table says of a model at one of its efforts.
func (w walk) edge(e Entry, effort string) (match, bool) {
	to, ok := w.Equivalence[e.ID][effort]
	if !ok {
		to = w.Equivalence[e.ID][dag.AnyEffort]
	}
	claude, ok := w.catalog.find(to.Claude)
	return match{claude, cmp.Or(to.Effort, effort), to.Relation}, ok
}

// fromHub picks, among models, the one that best stands for a Claude model. One that
// is tied to another version in the family counts as an upgrade or a downgrade.
func (w walk) fromHub(models catalog, hub match) (match, bool) {
	type candidate struct {
		match
		rank []int
	}
	var candidates []candidate
	for _, e := range models {
		efforts := e.Efforts
		if len(efforts) == 0 {
			efforts = []string{hub.effort}
		}
		for _, effort := range efforts {
			to, ok := w.edge(e, effort)
			if !ok || to.Family != hub.Family {
				continue
			}
			age := compareVersions(to.ID, hub.ID)
			relation := worse(to.relation, [...]dag.Relationship{dag.Downgrade, dag.SameClass, dag.Upgrade}[age+1])
			// The lowest rank wins. In turn: the same version, no downgrade, the nearest effort, the closest relation.
			rank := []int{
				age * age,
				severity(relation) / severity(dag.Downgrade),
				distance(hub.effort, to.effort),
				severity(relation),
			}
			candidates = append(candidates, candidate{match{e, effort, relation}, rank})
		}
	}
	if len(candidates) == 0 {
		return match{}, false
	}
	return slices.MinFunc(candidates, func(a, b candidate) int { return slices.Compare(a.rank, b.rank) }).match, true
}

func severity(r dag.Relationship) int {
	bestFirst := []dag.Relationship{
		dag.Exact, dag.SameClass, dag.Upgrade, dag.Fallback, dag.Downgrade, dag.NoEquivalent,
	}
	return slices.Index(bestFirst, r)
}

// worse returns the relationship of two steps taken in turn.
func worse(a, b dag.Relationship) dag.Relationship {
	if severity(a) > severity(b) {
		return a
	}
	return b
}
