// Package publish pushes a run's branch, and opens or updates its pull request.
package publish

import (
	"context"
	"fmt"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/action/result"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
)

// Publisher publishes the finished runs of an engine.
type Publisher struct {
	Engine *engine.Engine
	// Diagram draws a plan in Mermaid, for the pull request.
	Diagram func(*dag.Plan) string
	// Notify is told what a person should know.
	Notify func(message string)
	// OnBasePushed is told how many commits from before the run were new to the remote, if any were.
	OnBasePushed func(commits int, remote string)
}

// Publication is a branch that is on its remote.
type Publication struct {
	Remote   string      `json:"remote"`
	Branch   string      `json:"branch"`
	Commit   git.ID      `json:"commit"`
	Verified bool        `json:"verified"`
	URL      status.Text `json:"pullRequest"`
	// Opened is false for a pull request that was updated.
	Opened bool `json:"opened"`
}

func (p Publication) String() string {
	text := fmt.Sprintf("%s is at %s on %s.", p.Branch, p.Commit.Short(), p.Remote)
	switch {
	case p.Opened:
		return text + "\nOpened " + string(p.URL)
	case p.URL != "":
		return text + "\nUpdated " + string(p.URL)
	}
	return text
}

// Publish publishes the run of a name. It holds the run's lock throughout, so that no run moves the branch meanwhile.
func (p Publisher) Publish(ctx context.Context, name string, config dag.Publish) (Publication, error) {
	journal, err := p.Engine.Store.Open(name)
	if err != nil {
		return Publication{}, err
	}
	defer journal.Close()
	run := journal.Run
	// The lock was free, so no process drives the run, whatever its journal says.
	if run.State.Live() {
		run.Crashed()
	}
	r, err := result.Review(p.Engine, run)
	if err != nil {
		return Publication{}, err
	}
	b := &branch{repo: p.Engine.Repo, run: run, config: config, tip: r.Tip}
	if err := p.push(ctx, b, r); err != nil {
		return Publication{}, err
	}
	published := Publication{Remote: b.remote.String(), Branch: r.Branch, Commit: r.Tip, Verified: r.Verified}
	if !config.CreatePullRequest {
		return published, nil
	}
	diagram := p.Diagram(&run.Spec.Plan)
	body := func(limit int) string { return r.Within(limit, diagram) }
	url, opened, err := b.offer(ctx, mask.ForRun(p.Engine, run.Spec), body)
	if err != nil {
		return published, err
	}
	published.URL = status.Text(url)
	published.Opened = opened
	_, err = journal.Dispatch(state.Signal{Event: state.PullRequestOpened{URL: url}})
	return published, err
}

// push gives the branch its remote, and pushes it once nothing stands in the way.
func (p Publisher) push(ctx context.Context, b *branch, r *review.Review) error {
	if err := b.checkGH(); err != nil {
		return err
	}
	remote, err := share.Open(ctx, b.repo, b.config.Remote)
	if err != nil {
		return err
	}
	b.remote = remote
	if err := p.gateMovedTip(ctx, b.run, r); err != nil {
		return err
	}
	if edits := b.uncommitted(ctx); len(edits) > 0 {
		const warning = "warning: %s has edits that are not committed, and so not published, such as %s"
		p.Notify(fmt.Sprintf(warning, b.run.Worktree, edits[0].Path))
	}
	fromBase := remote.Lacks(ctx, r.Base)
	if err := b.push(ctx, mask.ForPush(p.Engine, b.run.Spec.Plan, b.run.Spec.Config)); err != nil {
		return err
	}
	if fromBase > 0 {
		p.OnBasePushed(fromBase, remote.String())
	}
	return nil
}

// gateMovedTip runs the gates on commits that a person has added to the branch.
func (p Publisher) gateMovedTip(ctx context.Context, run *state.Run, r *review.Review) error {
	if r.Tip == r.Commit || len(run.Spec.Plan.Gates) == 0 {
		return nil
	}
	p.Notify(fmt.Sprintf("%s has moved since the gates passed; running them on %s", r.Branch, r.Tip.Short()))
	gates, err := p.Engine.Runner.TryGates(ctx, run.Spec, string(r.Tip), func(state.Event) {})
	if err == nil {
		r.Passed(gates)
		return nil
	}
	stop := fault.From(err)
	if stop.Kind != fault.Gates {
		return err
	}
	stop.Message = "nothing was pushed: " + stop.Message
	return stop.Then("commit a fix in %s, then phax publish-pr %s", dag.Quote(run.Worktree), r.Name)
}
