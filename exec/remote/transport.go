package remote

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/share"
)

const (
	// reachTimeout bounds the first contact with a remote, and transferTimeout each push and fetch.
	reachTimeout    = 15 * time.Second
	transferTimeout = 30 * time.Minute
	// maxRecent bounds the commits that are remembered as being on the remote.
	maxRecent = 256
)

// transport moves job refs to and from a remote. It is safe for concurrent use.
type transport struct {
	repo   *git.Repo
	name   string
	remote *share.Remote

	mu sync.Mutex
	// recent were pushed or fetched lately, so what they reach needs no check.
	recent []git.ID
}

func openTransport(ctx context.Context, repo *git.Repo, name string) (*transport, error) {
	reaching, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	remote, err := share.Open(reaching, repo, name)
	if errors.Is(err, context.DeadlineExceeded) {
		shown := share.WithoutLogin(name)
		err = fault.New(fault.Other, "the remote %s did not answer in %s", shown, reachTimeout).
			Then("git ls-remote %s", dag.Quote(shown))
	}
	return &transport{repo: repo, name: name, remote: remote}, err
}

func (t *transport) remember(ids ...git.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recent = append(t.recent, ids...)
	t.recent = t.recent[max(0, len(t.recent)-maxRecent):]
}

// known returns the remote with the recent commits among its refs, which spares asking it again.
func (t *transport) known() *share.Remote {
	t.mu.Lock()
	defer t.mu.Unlock()
	remote := *t.remote
	remote.Refs = maps.Clone(remote.Refs)
	for _, id := range t.recent {
		remote.Refs[jobRefs+string(id)] = id
	}
	return &remote
}

// prepare refuses commits that hold a secret, and else uploads their LFS objects.
func (t *transport) prepare(ctx context.Context, masker *secret.Masker, commits ...git.ID) error {
	if len(commits) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	return t.known().Prepare(ctx, masker, commits...)
}

// push changes refs on the remote. What they reach must have been through prepare.
func (t *transport) push(ctx context.Context, updates ...git.Update) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	if err := t.remote.Push(ctx, updates...); err != nil {
		return err
	}
	for _, u := range updates {
		if u.To != "" {
			t.remember(u.To)
		}
	}
	return nil
}

// fetch copies refs from the remote, and passes over any that it lacks.
func (t *transport) fetch(ctx context.Context, refs ...string) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	args := []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-gc", "--refmap=", "--", t.name,
	}
	for _, ref := range refs {
		// git fails on a name that the remote lacks, but not on a pattern that matches nothing.
		args = append(args, "+"+ref+"*:"+ref+"*")
	}
	return t.run(ctx, "fetch from", args...)
}

// tryPush fails if the remote gives no write access, and changes nothing.
func (t *transport) tryPush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	return t.run(ctx, "push to", "push", "--quiet", "--dry-run", "--", t.name, ":"+jobRefs+"none")
}

func (t *transport) run(ctx context.Context, doing string, args ...string) error {
	_, err := t.repo.Remote(ctx, args...)
	if cause, ok := errors.AsType[*git.Error](err); ok {
		return fault.New(fault.Other, "cannot %s the remote %s", doing, t.remote).
			Showing(secret.Default().String(strings.ReplaceAll(cause.Stderr, t.name, t.remote.String())))
	}
	return err
}

// fetchLarge downloads the LFS objects that tip adds to since.
func (t *transport) fetchLarge(ctx context.Context, since, tip git.ID) error {
	return t.remote.FetchLarge(ctx, []git.ID{tip}, []git.ID{since})
}

// retry calls try until it succeeds, is refused, or has failed for as long as patience.
func retry(ctx context.Context, patience time.Duration, try func() error) error {
	deadline := time.Now().Add(patience)
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		err := try()
		if err == nil || fault.From(err).Kind != fault.Other || time.Now().Add(pause).After(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}
