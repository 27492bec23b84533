package run

import (
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type WhyCmd struct {
	Plan  string `arg:"" help:"The plan."`
	Phase string `arg:"" help:"The phase."`
	compileFlags
	Security string `help:"The security profile that the run would have." placeholder:"MODE"`
	JSON     bool   `name:"json" help:"Print JSON."`
}

func (c *WhyCmd) Run(env *cli.Env) error {
	plans, err := compilation{
		paths:        []string{c.Plan},
		compileFlags: c.compileFlags,
		driveFlags:   driveFlags{Security: c.Security},
		forecast:     true,
	}.compile(env)
	if err != nil {
		return err
	}
	defer plans.engine.Close()
	prediction, err := plans.engine.Predict(env.Ctx, plans.requests[0])
	if err != nil {
		return err
	}
	forecasts := prediction.Forecasts
	var ids []string
	for _, f := range forecasts {
		ids = append(ids, f.ID)
	}
	i := slices.Index(ids, c.Phase)
	if i < 0 {
		return store.Unknown("phase", c.Phase, ids).Then("phax graph %s", dag.Quote(c.Plan))
	}
	f := forecasts[i]
	if c.JSON {
		return cli.PrintJSON(env, f)
	}
	env.Printf("%s: %s\n", f.ID, describeForecast(f))
	if env.Verbose {
		for _, line := range slices.Concat(f.Definition, f.Checks) {
			env.Printf("  %s: %s\n", line.Name, line.Value)
		}
	}
	return nil
}

func describeForecast(f engine.Forecast) string {
	text := string(f.Outcome)
	switch f.Outcome {
	case state.Ran:
		text = "would run"
	case state.Replayed:
		text = "would be replayed"
	}
	if f.Provider != "" {
		text += " with " + f.Provider + " (" + f.Model + ")"
	}
	if len(f.Reasons) > 0 {
		text += ": " + strings.Join(f.Reasons, "; ")
	}
	return text
}
