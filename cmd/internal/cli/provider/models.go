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
	for _, entry := range route.Catalog(routing) {
		entry.Status = cmp.Or(entry.Status, "active")
		entry.Efforts = append([]string{}, entry.Efforts...)
		models = append(models, listedModel{entry, routing.Providers[entry.Provider].Enabled})
	}
	if c.JSON {
		return cli.PrintJSON(env, models)
	}
	rows := [][]string{{"PROVIDER", "FAMILY", "MODEL", "EFFORTS", "USD/MTOK IN, OUT", ""}}
	for _, model := range models {
		rows = append(rows, model.row())
	}
	env.Printf("%sPriority: %s\n", table(rows), strings.Join(routing.ProviderPriority, ", "))
	return nil
}

func (m listedModel) row() []string {
	var notes []string
	if !m.Enabled {
		notes = append(notes, "disabled")
	}
	if m.Deprecated() {
		notes = append(notes, m.Status)
	}
	efforts := cmp.Or(strings.Join(m.Efforts, ","), "-")
	return []string{m.Provider, m.Family, m.ID, efforts, priceText(m.Price), strings.Join(notes, ", ")}
}

func priceText(p dag.Price) string {
	if p == (dag.Price{}) {
		return "-"
	}
	return fmt.Sprintf("%g, %g", p.Input, p.Output)
}
