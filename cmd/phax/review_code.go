package main

import (
	"fmt"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/review"
)

type reviewCodeCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	choiceFlags
	NewSession bool `help:"Review afresh, instead of going on with the last session."`
}

func (c *reviewCodeCmd) Run(a *app) error {
	return a.withReviewer(c.Name, func(r review.Reviewer, config dag.Review) error {
		dir, err := worktreeOf(r.Run, "")
		if err != nil {
			return err
		}
		code, err := r.Code(a.ctx, c.over(config.Code), c.NewSession || c.choiceFlags != choiceFlags{})
		if err != nil {
			return err
		}
		a.printf("%s\n", code.Findings)
		var first string
		if code.ID == "" {
			first = "You reviewed the branch in this folder, and found the following. Wait for my questions.\n\n" + code.Findings + "\n\n"
		}
		if code.Commit != r.Review.Tip {
			a.notef("warning: those findings are on %s, and the branch has moved since; the agent is asked about the rest", code.Commit.Short())
			first += fmt.Sprintf("The branch has changed since your review. Review `git diff %s %s`.", code.Commit.Short(), r.Review.Tip.Short())
		}
		return a.join(r.Repo.Root, code.Session, dir, first)
	})
}
