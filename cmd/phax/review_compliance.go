package main

import (
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/review"
)

type reviewComplianceCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	choiceFlags
	Refresh bool `help:"Ask again, even if this commit has a verdict."`
	JSON    bool `name:"json" help:"Print JSON."`
}

func (c *reviewComplianceCmd) Run(a *app) error {
	return a.withReviewer(c.Name, func(r review.Reviewer, config dag.Review) error {
		verdict, err := r.Compliance(a.ctx, c.over(config.Compliance), c.Refresh)
		if err != nil {
			return err
		}
		if verdict.Verdict == review.Inconclusive {
			a.notef("warning: the agent's answer holds no verdict\nNext: phax review-compliance %s", c.Name)
		}
		if c.JSON {
			return printJSON(a, verdict)
		}
		a.printf("%s", verdict.Markdown())
		return nil
	})
}
