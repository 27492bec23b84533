// Package provider holds the commands that inspect and set up agent CLIs and their sandboxes.
package provider

import (
	"cmp"
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers/route"
)

type ModelsCmd struct {
	JSON bool `help:"Print JSON."`
}

func (ModelsCmd) Help() string {
	return `Lists every model with its family, effort levels and price. A plan may name a model, its
family, or an alias such as "sonnet". Add models in ~/.phax/providers.cue.`
}

type listedModel struct {
	route.Entry
	Enabled bool `json:"enabled"`
}

func (c ModelsCmd) Run(env *cli.Env) error {
	_, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	var models []listedModel
	rows := [][]string{{"PROVIDER", "FAMILY", "MODEL", "EFFORTS", "USD/MTOK IN, OUT", ""}}
	for _, e := range route.Catalog(routing) {
		e.Status, e.Efforts = cmp.Or(e.Status, "active"), append([]string{}, e.Efforts...)
		model := listedModel{e, routing.Providers[e.Provider].Enabled}
		var notes []string
		if !model.Enabled {
			notes = append(notes, "disabled")
		}
		if e.Deprecated() {
			notes = append(notes, e.Status)
		}
		models = append(models, model)
		rows = append(rows, []string{e.Provider, e.Family, e.ID, cmp.Or(strings.Join(e.Efforts, ","), "-"), priceText(e.Price), strings.Join(notes, ", ")})
	}
	if c.JSON {
		return cli.PrintJSON(env, models)
	}
	env.Printf("%sPriority: %s\n", cli.Table(rows), strings.Join(routing.ProviderPriority, ", "))
	return nil
}

func priceText(p dag.Price) string {
	if p == (dag.Price{}) {
		return "-"
	}
	return fmt.Sprintf("%g, %g", p.Input, p.Output)
}
