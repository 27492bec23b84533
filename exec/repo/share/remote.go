// Package share sends commits to a remote, never with a secret in them, and
// exchanges records with it.
package share

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
)

// Remote is another repository, as it was when Open asked.
type Remote struct {
	// Refs holds the value of each ref there, by full name.
	Refs map[string]git.ID

	repo *git.Repo
	name string
}

// Open lists the refs of the remote with the given name or address.
func Open(ctx context.Context, repo *git.Repo, name string) (*Remote, error) {
	r := &Remote{Refs: map[string]git.ID{}, repo: repo, name: name}
	out, err := repo.Remote(ctx, "ls-remote", "--refs", "--", name)
	if err != nil {
		config, _ := repo.Config()
		isAddress := strings.ContainsAny(name, "/:")
		if !isAddress && config.Get("remote."+name+".url") == "" {
			return nil, fault.New(fault.UnsafeGit, "this repository has no remote %q", name).
				Then("git remote add %s URL", dag.Quote(name))
		}
		return nil, r.failed("cannot reach", err)
	}
	for line := range strings.Lines(out) {
		id, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		r.Refs[ref] = git.ID(id)
	}
	return r, nil
}

// String names the remote, without any login that its address holds.
func (r *Remote) String() string { return WithoutLogin(r.name) }

// WithoutLogin returns a remote's name or address as it may be shown.
func WithoutLogin(remote string) string {
	address, err := url.Parse(remote)
	if err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		address.User = nil
		return address.String()
	}
	return remote
}

// Lacks counts the commits in tip's history that the remote does not have, if that can be told.
func (r *Remote) Lacks(ctx context.Context, tip git.ID) int {
	held, _ := r.held(ctx)
	out, _ := r.repo.RunLines(ctx, revisions([]git.ID{tip}, held), "rev-list", "--count", "--ignore-missing", "--stdin")
	count, _ := strconv.Atoi(strings.TrimSpace(out))
	return count
}

// Prepare must come before any push of tips. It refuses if a commit that the remote
// lacks holds a secret. Else it uploads their LFS objects, since no hook will.
func (r *Remote) Prepare(ctx context.Context, masker *secret.Masker, tips ...git.ID) error {
	held, err := r.held(ctx)
	if err != nil {
		return err
	}
	large, err := scan(ctx, r.repo, masker, tips, held)
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(large, perCommand) {
		if _, err := r.repo.Remote(ctx, append([]string{"lfs", "push", "--object-id", r.name}, ids...)...); err != nil {
			return r.failed("cannot push LFS objects to", err)
		}
	}
	return nil
}

// Push changes refs on the remote. A Checked update may replace the value From,
// and no other; the rest must be fast-forwards.
func (r *Remote) Push(ctx context.Context, updates ...git.Update) error {
	var leases, refspecs []string
	for _, u := range updates {
		refspecs = append(refspecs, string(u.To)+":"+u.Ref)
		if u.Checked {
			leases = append(leases, "--force-with-lease="+u.Ref+":"+string(u.From))
		}
	}
	return r.push(ctx, leases, refspecs...)
}

func (r *Remote) push(ctx context.Context, options []string, refspecs ...string) error {
	args := []string{"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"}
	_, err := r.repo.Remote(ctx, slices.Concat(args, options, []string{"--", r.name}, refspecs)...)
	if err != nil && strings.Contains(err.Error(), "shallow update not allowed") {
		return fault.New(fault.UnsafeGit, "the remote %s lacks older commits, which this shallow clone cannot send", r).
			Then("git fetch --unshallow")
	}
	return r.failed("cannot push to", err)
}

// perCommand keeps a list of refs or ids well within the size of a command line.
const perCommand = 1000

// held returns commits that the remote is known to have. Its branches may have moved
// past what was fetched, so the remote-tracking refs count too.
func (r *Remote) held(ctx context.Context) ([]git.ID, error) {
	tracking, err := r.repo.Refs(ctx, "refs/remotes/"+r.name+"/")
	var ids []git.ID
	for _, ref := range tracking {
		ids = append(ids, ref.ID)
	}
	for _, id := range r.Refs {
		ids = append(ids, id)
	}
	return ids, err
}

func (r *Remote) failed(doing string, err error) error {
	cause, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err
	}
	output := strings.ReplaceAll(cause.Stderr, r.name, r.String())
	return fault.New(fault.Other, "%s the remote %s", doing, r).
		Showing(secret.Default().String(output)).
		Then("git ls-remote %s", dag.Quote(r.String()))
}
