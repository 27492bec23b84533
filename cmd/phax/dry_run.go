package main

import "phax.dev/phax/exec/engine"

// dryRunReport is what run --dry-run --json prints.
type dryRunReport struct {
	Name   string            `json:"name"`
	Branch string            `json:"branch"`
	Phases []engine.Forecast `json:"phases"`
	Joins  []engine.Forecast `json:"joins"`
}

// dryRun says what each request would do, each node after its needs.
func (a *app) dryRun(e *engine.Engine, requests []engine.Request, asJSON bool) error {
	var reports []dryRunReport
	for _, req := range requests {
		forecasts, err := e.Predict(a.ctx, req)
		if err != nil {
			return err
		}
		report := dryRunReport{Name: req.Spec.Name, Branch: req.Spec.Branch(), Joins: []engine.Forecast{}}
		if !asJSON {
			a.printf("%s, to the branch %s:\n", report.Name, report.Branch)
		}
		for _, f := range forecasts {
			if f.Kind.IsPhase() {
				report.Phases = append(report.Phases, f)
			} else {
				report.Joins = append(report.Joins, f)
			}
			if !asJSON {
				a.printf("  %s: %s\n", f.ID, describeForecast(f))
			}
		}
		reports = append(reports, report)
	}
	if asJSON {
		return printOneOrMany(a, reports)
	}
	return nil
}
