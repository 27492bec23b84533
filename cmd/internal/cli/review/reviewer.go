// Package review holds the commands that review, join and publish a run.
package review

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/result"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
)

// choiceFlags overrule the configured reviewer.
type choiceFlags struct {
	Model  string `help:"The reviewer's model, in place of the configured one."`
	Effort string `help:"The reviewer's effort, in place of the configured one."`
}

func (f choiceFlags) over(configured dag.Choice) dag.Choice {
	return cli.ChoiceOver(configured, f.Model, f.Effort)
}

// Reviewers returns reviewers that show their progress.
func Reviewers(env *cli.Env, e *engine.Engine) result.Reviewers {
	return result.Reviewers{
		Engine:   e,
		Routing:  func() (dag.Routing, error) { return env.Routing(cli.BareProject()) },
		Notify:   env.Note,
		OnUpdate: env.NoteUpdate,
		OnRetry:  env.NoteRetry,
	}
}

// withReviewer calls use with the reviewer of a finished run, and the review settings as they are now.
func withReviewer(env *cli.Env, name string, use func(review.Reviewer, dag.Review) error) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		run, err := e.Store.Read(name)
		if err != nil {
			return err
		}
		reviewer, err := Reviewers(env, e).For(run)
		if err != nil {
			return err
		}
		return use(reviewer, p.Config.Review)
	})
}
