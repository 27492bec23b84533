package publish

import (
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/record/recordtest"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/state"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const branchRef = "refs/heads/phax/r"

// clones is a repository and the remote that it publishes the run r to.
type clones struct {
	t             *testing.T
	local, remote recordtest.Repo
}

// push publishes tip for a run that has left its branch at left.
func (c clones) push(left, tip git.ID) error {
	remote, err := share.Open(c.t.Context(), c.local.Repo, c.remote.Root)
	c.local.Check(err)
	run := state.New()
	run.Spec = &state.Spec{Name: "r"}
	run.Commit = string(left)
	b := &branch{
		repo:   c.local.Repo,
		run:    run,
		config: dag.Publish{Remote: c.remote.Root, PushBranch: true},
		remote: remote,
		tip:    tip,
	}
	return b.push(c.t.Context(), secret.New(nil))
}

func (c clones) wantRemoteAt(want git.ID) {
	c.t.Helper()
	got, err := c.remote.Run(c.t.Context(), "rev-parse", branchRef)
	if err != nil || strings.TrimSpace(got) != string(want) {
		c.t.Errorf("the remote's branch is at %s, want %s (%v)", got, want, err)
	}
}

func (c clones) wantRefused(tip git.ID) {
	c.t.Helper()
	if err := c.push(tip, tip); err == nil || fault.From(err).Kind != fault.UnsafeGit {
		c.t.Errorf("got %v, want a refusal to overwrite", err)
	}
}

func TestPushReplacesOnlyWhatPhaxPushed(t *testing.T) {
	c := clones{t, recordtest.New(t), recordtest.New(t)}
	first := c.local.Commit("f", "first run").ID
	second := c.local.Commit("f", "second run").ID
	third := c.local.Commit("f", "third run").ID
	c.local.Check(c.push(first, first))
	c.local.Check(c.push(second, second))
	c.wantRemoteAt(second)

	// A person pushes a commit of their own.
	theirs := c.local.Commit("f", "a person's", second).ID
	_, err := c.local.Run(t.Context(), "push", "-q", c.remote.Root, string(theirs)+":"+branchRef)
	c.local.Check(err)
	c.wantRefused(third)
	c.wantRemoteAt(theirs)

	// phax may push what builds on it, and still never replaces that.
	merged := c.local.Commit("f", "merged", theirs).ID
	c.local.Check(c.push(second, merged))
	c.wantRefused(third)
	c.wantRemoteAt(merged)
}
