package eval

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

var (
	routingSettings  = settings{file: "model-routing", field: "routing"}
	providerSettings = settings{file: "providers", field: "catalog"}
)

// Routing loads the built-in catalog and routing, with the user's files laid over them.
// An error is a diag.List.
func (p *Project) Routing() (dag.Routing, error) {
	var r dag.Routing
	schemas := source.Schema("routing.cue", "#RoutingFiles")
	values := source.Values("routing.cue", "catalog.cue", "gemini.cue")
	for _, s := range []settings{routingSettings, providerSettings} {
		if err := loadSettings(p, s, schemas, values, &r); err != nil {
			return r, err
		}
	}
	for _, provider := range r.Providers {
		for name, family := range provider.Families {
			provider.Families[name] = dag.Family{Models: amended(family.Models)}
		}
	}
	return r, p.checkRouting(r)
}

// amended folds each entry into an earlier one with its id. The earlier one keeps
// its place, and the values that the later one leaves out.
func amended(entries []dag.Model) []dag.Model {
	var models []dag.Model
	for _, entry := range entries {
		i := slices.IndexFunc(models, func(m dag.Model) bool { return m.ID == entry.ID })
		if i < 0 {
			models = append(models, entry)
			continue
		}
		if entry.Efforts != nil {
			models[i].Efforts = entry.Efforts
		}
		models[i].Status = cmp.Or(entry.Status, models[i].Status)
		models[i].Price = cmp.Or(entry.Price, models[i].Price)
	}
	return models
}

// checkRouting reports names that lead nowhere.
func (p *Project) checkRouting(r dag.Routing) error {
	var found diag.List
	ids := slices.Sorted(maps.Keys(r.Providers))
	var claude, models, families []string
	for _, id := range ids {
		provider := r.Providers[id]
		if provider.Declared == nil && id != dag.Hub && id != dag.Codex && id != dag.Vibe {
			found.Errorf(p.userLayer(providerSettings).Get("providers", id).KeyPos(),
				"phax has no adapter for provider %s, so it needs the field declared", id).
				Suggest(dag.Nearest(id, without(ids, id)))
		}
		for name, family := range provider.Families {
			families = append(families, name)
			for _, model := range family.Models {
				models = append(models, model.ID)
				if id == dag.Hub {
					claude = append(claude, model.ID)
				}
			}
		}
	}
	// Only the user's file can be wrong, and only it has positions.
	known := func(name, what string, names []string, at func(file *tree.Node) diag.Pos) {
		if !slices.Contains(names, name) {
			slices.Sort(names)
			found.Errorf(at(p.userLayer(routingSettings)), "there is no %s %s", what, name).
				Suggest(dag.Nearest(name, names))
		}
	}
	for i, id := range r.ProviderPriority {
		known(id, "provider", ids, func(file *tree.Node) diag.Pos {
			return file.Get("providerPriority").All()[i].Pos()
		})
	}
	for model, efforts := range r.Equivalence {
		known(model, "model", models, func(file *tree.Node) diag.Pos {
			return file.Get("equivalence", model).KeyPos()
		})
		for effort, to := range efforts {
			known(to.Claude, "Claude model", claude, func(file *tree.Node) diag.Pos {
				return file.Get("equivalence", model, effort, "claude").Pos()
			})
		}
	}
	for alias, target := range r.Aliases {
		known(target, "family or model", slices.Concat(families, models), func(file *tree.Node) diag.Pos {
			return file.Get("requestedModelNormalization", alias).Pos()
		})
	}
	return source.Err(found)
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == name })
}

// userLayer reads again a file that has loaded, for the position of an error.
func (p *Project) userLayer(s settings) *tree.Node {
	var ignored diag.List
	layer, _ := source.Evaluate(p.Root, findFile(filepath.Join(UserDir(), s.file), &ignored), nil, &ignored)
	return layer
}
