package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/review"
)

type ComplianceCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	choiceFlags
	Refresh bool `help:"Ask again, even if this commit has a verdict."`
	JSON    bool `name:"json" help:"Print JSON."`
}

func (c *ComplianceCmd) Run(env *cli.Env) error {
	return withReviewer(env, c.Name, func(r review.Reviewer, config dag.Review) error {
		verdict, err := r.Compliance(env.Ctx, c.over(config.Compliance), c.Refresh)
		if err != nil {
			return err
		}
		if verdict.Verdict == review.Inconclusive {
			env.Notef("warning: the agent's answer holds no verdict\nNext: phax review-compliance %s", c.Name)
		}
		if c.JSON {
			return cli.PrintJSON(env, verdict)
		}
		env.Printf("%s", verdict.Markdown())
		return nil
	})
}
