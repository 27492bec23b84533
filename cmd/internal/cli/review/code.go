package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/review"
)

type CodeCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	choiceFlags
	NewSession bool `help:"Review afresh, instead of going on with the last session."`
}

func (c *CodeCmd) Run(env *cli.Env) error {
	return withReviewer(env, c.Name, func(r review.Reviewer, config dag.Review) error {
		dir, err := visit.Worktree(r.Run, "")
		if err != nil {
			return err
		}
		afresh := c.NewSession || c.choiceFlags != choiceFlags{}
		code, err := r.Code(env.Ctx, c.over(config.Code), afresh)
		if err != nil {
			return err
		}
		env.Printf("%s\n", code.Findings)
		if code.Commit != r.Review.Tip {
			const moved = "warning: those findings are on %s, and the branch has moved since; " +
				"the agent is asked about the rest"
			env.Notef(moved, code.Commit.Short())
		}
		return join(env, r.Repo.Root, visit.Place{Session: code.Session, Dir: dir}, visit.Opening(code, r.Review.Tip))
	})
}
