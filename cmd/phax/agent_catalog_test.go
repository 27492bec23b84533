package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers/route"
)

const catalogIntro = `# Model catalog

These are the models that phax knows without any file of yours. ` + "`phax agent models`" + ` lists them with your own
additions, and [routing.md](routing.md) says how a request is matched to one. A family's first model is the one that
its name or alias selects.

Prices are US dollars per million tokens (input, output, cache read, cache write), as Claude Code itself charges them
for prompts of ordinary length. The other CLIs report no price, so a budget needs one from you. What a model "stands
for" follows the vendors' own tiers and is not a measurement.

This page is generated from ` + "`cue/`" + ` by ` + "`go test ./cmd/phax -run TestModelCatalog -update`" + `.
`

func TestModelCatalog(t *testing.T) {
	t.Setenv("PHAX_HOME", t.TempDir())
	routing, err := (&eval.Project{}).Routing()
	if err != nil {
		t.Fatal(err)
	}
	page := catalogIntro
	provider := ""
	for _, e := range route.Catalog(routing) {
		heading, last := "Stands for", standsFor(routing.Equivalence[e.ID])
		if e.Provider == dag.Hub {
			p := e.Price
			heading, last = "Price", fmt.Sprintf("%g, %g, %g, %g", p.Input, p.Output, p.CacheRead, p.CacheWrite)
		}
		if e.Provider != provider {
			page += fmt.Sprintf("\n## %s\n\n", e.Provider)
			page += fmt.Sprintf("| Family | Model | Efforts | %s |\n|---|---|---|---|\n", heading)
		}
		efforts := cmp.Or(strings.Join(e.Efforts, ", "), "no levels")
		page += fmt.Sprintf("| %s | `%s` | %s | %s |\n", e.Family, e.ID, efforts, last)
		provider = e.Provider
	}
	page += "\n## Aliases\n\n| Alias | Selects |\n|---|---|\n"
	for _, alias := range slices.Sorted(maps.Keys(routing.Aliases)) {
		page += fmt.Sprintf("| `%s` | %s |\n", alias, routing.Aliases[alias])
	}
	checkGenerated(t, "docs/model-catalog.md", page)
}

func standsFor(byEffort map[string]dag.Equivalent) string {
	var parts []string
	for _, effort := range slices.Sorted(maps.Keys(byEffort)) {
		to := byEffort[effort]
		part := "`" + to.Claude + "`"
		if to.Effort != "" {
			part += " at " + to.Effort
		}
		if to.Relation != dag.SameClass {
			part += " (" + string(to.Relation) + ")"
		}
		if effort != dag.AnyEffort {
			part = "its " + effort + " is " + part
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
