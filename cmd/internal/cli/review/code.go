package review

import (
	"fmt"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/review"
)

type CodeCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	choiceFlags
	NewSession bool `help:"Review afresh, instead of going on with the last session."`
}

func (c *CodeCmd) Run(env *cli.Env) error {
	return withReviewer(env, c.Name, func(r review.Reviewer, config dag.Review) error {
		dir, err := cli.WorktreeOf(r.Run, "")
		if err != nil {
			return err
		}
		code, err := r.Code(env.Ctx, c.over(config.Code), c.NewSession || c.choiceFlags != choiceFlags{})
		if err != nil {
			return err
		}
		env.Printf("%s\n", code.Findings)
		var first string
		if code.ID == "" {
			first = "You reviewed the branch in this folder, and found the following. Wait for my questions.\n\n" + code.Findings + "\n\n"
		}
		if code.Commit != r.Review.Tip {
			env.Notef("warning: those findings are on %s, and the branch has moved since; the agent is asked about the rest", code.Commit.Short())
			first += fmt.Sprintf("The branch has changed since your review. Review `git diff %s %s`.", code.Commit.Short(), r.Review.Tip.Short())
		}
		return env.Join(r.Repo.Root, code.Session, dir, first)
	})
}
