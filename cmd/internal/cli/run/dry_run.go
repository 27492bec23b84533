package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
)

// dryRunReport is what run --dry-run --json prints.
type dryRunReport struct {
	Name   string            `json:"name"`
	Branch string            `json:"branch"`
	Phases []engine.Forecast `json:"phases"`
	Joins  []engine.Forecast `json:"joins"`
	// Refusal is what would stop the run before its first phase.
	Refusal *fault.Error `json:"refusal,omitempty"`
}

// dryRun says what each request would do, each node after its needs.
func dryRun(env *cli.Env, plans *compiled, asJSON bool) error {
	var reports []dryRunReport
	for _, req := range plans.requests {
		prediction, err := plans.engine.Predict(env.Ctx, req)
		if err != nil {
			return err
		}
		report := newDryRunReport(req, prediction)
		refusal := plans.checkApproval(env, &req.Spec.Plan)
		if refusal == nil {
			refusal = plans.engine.Refusal(env.Ctx, prediction)
		}
		if err := env.Ctx.Err(); err != nil {
			return err
		}
		if refusal != nil {
			report.Refusal = fault.From(refusal)
		}
		if !asJSON {
			printDryRun(env, report, prediction.Forecasts)
		}
		reports = append(reports, report)
	}
	if asJSON {
		return printOneOrMany(env, reports)
	}
	return nil
}

func newDryRunReport(req engine.Request, prediction *engine.Prediction) dryRunReport {
	report := dryRunReport{Name: req.Spec.Name, Branch: req.Spec.Branch(), Joins: []engine.Forecast{}}
	for _, f := range prediction.Forecasts {
		if f.Kind.IsPhase() {
			report.Phases = append(report.Phases, f)
		} else {
			report.Joins = append(report.Joins, f)
		}
	}
	return report
}

func printDryRun(env *cli.Env, report dryRunReport, inOrder []engine.Forecast) {
	env.Printf("%s, to the branch %s:\n", report.Name, report.Branch)
	for _, f := range inOrder {
		env.Printf("  %s: %s\n", f.ID, describeForecast(f))
	}
	stop := report.Refusal
	if stop == nil {
		return
	}
	env.Printf("The run would be refused, with exit %d: %s\n", stop.Kind, stop.Message)
	if stop.Detail != "" {
		env.Printf("%s\n", term.Indent(stop.Detail, "  | "))
	}
	if stop.Next != "" {
		env.Printf("Next: %s\n", stop.Next)
	}
}
