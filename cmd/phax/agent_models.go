package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers/route"
)

type agentModelsCmd struct {
	JSON bool `help:"Print JSON."`
}

func (agentModelsCmd) Help() string {
	return `Lists every model with its family, effort levels and price. A plan may name a model, its
family, or an alias such as "sonnet". Add models in ~/.phax/providers.cue.`
}

type listedModel struct {
	route.Entry
	Enabled bool `json:"enabled"`
}

func (c agentModelsCmd) Run(a *app) error {
	_, routing, err := a.routedProject(eval.Overrides{})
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
		return printJSON(a, models)
	}
	a.printf("%sPriority: %s\n", agentTable(rows), strings.Join(routing.ProviderPriority, ", "))
	return nil
}

func priceText(p dag.Price) string {
	if p == (dag.Price{}) {
		return "-"
	}
	return fmt.Sprintf("%g, %g", p.Input, p.Output)
}

// agentTable aligns rows in columns.
func agentTable(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // A strings.Builder does not fail.
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
