package share

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// staging holds the records of one push. git matches a pattern in linear time, but
// compares each ref that is named with every other.
const staging = "refs/phax/outgoing/"

// Exchange is what a sync did.
type Exchange struct {
	Remote  string `json:"remote"`
	Fetched int    `json:"fetched"`
	Pushed  int    `json:"pushed"`
	// Diverged names the records for which the remote has other work.
	Diverged []string `json:"diverged"`
	// Damaged holds the error of each ref that was passed over.
	Damaged map[string]error `json:"-"`
}

// Sync fetches a remote's records into record.Synced, and pushes the local ones that are new to it.
func Sync(ctx context.Context, repo *git.Repo, name string, masker *secret.Masker) (Exchange, error) {
	x := Exchange{Remote: WithoutLogin(name), Diverged: []string{}}
	lock := flock.New(filepath.Join(repo.Common, "phax-sync.lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return x, err
	}
	defer func() { _ = lock.Close() }()
	r, err := Open(ctx, repo, name)
	if err != nil {
		return x, err
	}
	var fetchErr error
	x.Fetched, fetchErr = r.fetchRecords(ctx)
	shelf, err := record.ReadShelf(ctx, repo)
	if err == nil {
		x.Damaged = shelf.Damaged
	}
	if err := cmp.Or(fetchErr, err); err != nil {
		return x, err
	}
	sending := map[string]git.ID{}
	for _, name := range slices.Sorted(maps.Keys(shelf.Local)) {
		local, theirs := shelf.Local[name], shelf.Synced[name]
		if r.Refs[record.Local+name] == "" {
			// It came from another remote, or was removed from this one.
			theirs = nil
		} else if theirs == nil {
			continue
		}
		standing, err := Compare(repo, local, theirs)
		if standing == Unpushed {
			sending[name], err = outgoing(repo, local, theirs)
		}
		if err != nil {
			delete(sending, name)
			x.Damaged[record.Local+name] = err
		} else if standing == Diverged {
			x.Diverged = append(x.Diverged, name)
		}
	}
	if err := r.pushRecords(ctx, masker, sending); err != nil {
		return x, err
	}
	x.Pushed = len(sending)
	return x, nil
}

// fetchRecords returns how many records were new.
func (r *Remote) fetchRecords(ctx context.Context) (int, error) {
	synced, err := record.Refs(ctx, r.repo, record.Synced)
	var fresh []git.ID
	for ref, id := range r.Refs {
		if name, ok := strings.CutPrefix(ref, record.Local); ok && synced[record.Synced+name] != id {
			fresh = append(fresh, id)
		}
	}
	if err != nil || len(fresh) == 0 {
		return 0, err
	}
	const refspec = "+" + record.Local + "*:" + record.Synced + "*"
	_, err = r.repo.Remote(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--refmap=", "--", r.name, refspec)
	if err != nil {
		return 0, r.failed("cannot fetch from", err)
	}
	branches, err := r.repo.Refs(ctx, "refs/heads/", "refs/remotes/")
	if err != nil {
		return 0, err
	}
	held := slices.DeleteFunc(slices.Collect(maps.Values(synced)), func(id git.ID) bool { return id == "" })
	for _, branch := range branches {
		held = append(held, branch.ID)
	}
	return len(fresh), r.FetchLarge(ctx, fresh, held)
}

func (r *Remote) pushRecords(ctx context.Context, masker *secret.Masker, sending map[string]git.ID) error {
	if len(sending) == 0 {
		return nil
	}
	err := r.Prepare(ctx, masker, slices.Collect(maps.Values(sending))...)
	if stop, ok := errors.AsType[*fault.Error](err); ok && stop.Kind == fault.Preflight {
		stop.Next += "; then drop the records that build on that commit: phax records prune --older-than 0 --run RUN"
	}
	if err != nil {
		return err
	}
	// A sync that was killed leaves its refs behind.
	if err := r.unstage(ctx); err != nil {
		return err
	}
	if err := r.repo.Update(updatesOf(staging, sending)...); err != nil {
		return err
	}
	err = r.push(ctx, nil, staging+"*:"+record.Local+"*")
	if err == nil {
		err = r.repo.Update(updatesOf(record.Synced, sending)...)
	} else if stop, ok := errors.AsType[*fault.Error](err); ok && stop.Kind == fault.Other {
		// Someone else may have pushed meanwhile.
		stop.Next = "phax records sync"
	}
	return cmp.Or(err, r.unstage(context.WithoutCancel(ctx)))
}

func (r *Remote) unstage(ctx context.Context) error {
	staged, err := record.Refs(ctx, r.repo, staging)
	if err != nil || len(staged) == 0 {
		return err
	}
	for ref := range staged {
		staged[ref] = ""
	}
	return r.repo.Update(updatesOf("", staged)...)
}

func updatesOf(namespace string, values map[string]git.ID) []git.Update {
	var updates []git.Update
	for name, id := range values {
		updates = append(updates, git.Update{Ref: namespace + name, To: id})
	}
	return updates
}
