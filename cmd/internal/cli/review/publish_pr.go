package review

import (
	"fmt"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/graph"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/mask"
	"phax.dev/phax/exec/publish"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
)

type PublishPRCmd struct {
	Name string `arg:"" name:"run" help:"The run."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *PublishPRCmd) Run(env *cli.Env) error {
	return env.WithProject(func(e *engine.Engine, project *eval.Project) error {
		p, err := Publish(env, e, c.Name, project.Config.Publish)
		if err != nil {
			return err
		}
		if c.JSON {
			return cli.PrintJSON(env, p)
		}
		env.Printf("%s\n", p)
		return nil
	})
}

// publication is a branch that is on its remote.
type publication struct {
	Remote   string      `json:"remote"`
	Branch   string      `json:"branch"`
	Commit   git.ID      `json:"commit"`
	Verified bool        `json:"verified"`
	URL      status.Text `json:"pullRequest"`
	// Opened is false for a pull request that was updated.
	Opened bool `json:"opened"`
}

func (p publication) String() string {
	text := fmt.Sprintf("%s is at %s on %s.", p.Branch, p.Commit.Short(), p.Remote)
	switch {
	case p.Opened:
		return text + "\nOpened " + string(p.URL)
	case p.URL != "":
		return text + "\nUpdated " + string(p.URL)
	}
	return text
}

// Publish holds the run's lock throughout, so that no run moves the branch meanwhile.
func Publish(env *cli.Env, e *engine.Engine, name string, config dag.Publish) (p publication, err error) {
	journal, err := e.Store.Open(name)
	if err != nil {
		return p, err
	}
	defer journal.Close()
	run := journal.Run
	if run.State.Live() {
		run.Crashed()
	}
	r, err := finishedReview(e, run)
	if err != nil {
		return p, err
	}
	branch := publish.Branch{Repo: e.Repo, Run: run, Config: config, Tip: r.Tip}
	if err := branch.CheckGH(); err != nil {
		return p, err
	}
	if branch.Remote, err = share.Open(env.Ctx, e.Repo, config.Remote); err != nil {
		return p, err
	}
	if err := gateMovedTip(env, e, run, r); err != nil {
		return p, err
	}
	if edits := branch.Uncommitted(env.Ctx); len(edits) > 0 {
		env.Notef("warning: %s has edits that are not committed, and so not published, such as %s", run.Worktree, edits[0].Path)
	}
	own := branch.Remote.Lacks(env.Ctx, r.Base)
	if err := branch.Push(env.Ctx, mask.ForFiles(e, run.Spec.Config.Copy)); err != nil {
		return p, err
	}
	if own > 0 {
		env.Notef("note: the branch took along %s that the run started from and %s did not have", show.Count(own, "commit"), branch.Remote)
	}
	p = publication{Remote: branch.Remote.String(), Branch: r.Branch, Commit: r.Tip, Verified: r.Verified}
	if !config.CreatePullRequest {
		return p, nil
	}
	mermaid := graph.Mermaid(&run.Spec.Plan)
	url, opened, err := branch.PullRequest(env.Ctx, mask.ForRun(e, run.Spec), func(limit int) string { return r.Within(limit, mermaid) })
	if err != nil {
		return p, err
	}
	p.URL, p.Opened = status.Text(url), opened
	_, err = journal.Dispatch(state.Signal{Event: state.PullRequestOpened{URL: url}})
	return p, err
}

func gateMovedTip(env *cli.Env, e *engine.Engine, run *state.Run, r *review.Review) error {
	if r.Tip == r.Commit || len(run.Spec.Plan.Gates) == 0 {
		return nil
	}
	env.Notef("%s has moved since the gates passed; running them on %s", r.Branch, r.Tip.Short())
	gates, err := e.TryGates(env.Ctx, run.Spec, string(r.Tip), func(state.Event) {})
	if err == nil {
		r.Passed(gates)
		return nil
	}
	stop := fault.From(err)
	if stop.Kind == fault.Gates {
		stop.Message = "nothing was pushed: " + stop.Message
		return stop.Then("commit a fix in %s, then phax publish-pr %s", dag.Quote(run.Worktree), r.Name)
	}
	return err
}
