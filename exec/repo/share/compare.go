package share

import (
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Standing says how a definition's local record relates to the remote's, as it was last fetched.
type Standing string

// The standings.
const (
	// Unpushed is a local record that the next sync sends.
	Unpushed Standing = "unpushed"
	// Shared work is on the remote, as this record or a later one.
	Shared Standing = "shared"
	// Fetched is a record that has not passed the gates here.
	Fetched Standing = "fetched"
	// Diverged means that someone else did the same phase, and pushed first. Both records stay.
	Diverged Standing = "diverged"
)

// Compare returns the standing of a definition's records, either of which may be nil.
func Compare(repo *git.Repo, local, theirs *record.Record) (Standing, error) {
	switch {
	case local == nil:
		return Fetched, nil
	case theirs == nil:
		return Unpushed, nil
	case local.WorkID == theirs.WorkID && local.Commit == theirs.Commit:
		return Shared, nil
	}
	history, err := local.History(repo)
	switch {
	case err != nil:
		return "", err
	case slices.ContainsFunc(history, func(r *record.Record) bool { return r.ID == theirs.ID }):
		return Unpushed, nil
	case !slices.ContainsFunc(history, func(r *record.Record) bool { return r.WorkID == theirs.WorkID }):
		return Diverged, nil
	case local.Time.After(theirs.Time):
		// Both went on from the same work, and this side did so last.
		return Unpushed, nil
	}
	return Shared, nil
}

// outgoing returns the commit that takes local to the remote. It descends from theirs,
// so that no push is forced. It leaves out work that was thrown away before it was
// shared, which may be the very reason why it was: a secret.
func outgoing(repo *git.Repo, local, theirs *record.Record) (git.ID, error) {
	history, err := local.History(repo)
	if err != nil {
		return "", err
	}
	parents := local.Commits()
	unsent := len(history)
	if theirs != nil {
		parents = append(parents, theirs.ID)
		unsent = slices.IndexFunc(history, func(r *record.Record) bool { return r.ID == theirs.ID })
	}
	isOtherWork := func(r *record.Record) bool { return r.WorkID != local.WorkID }
	if unsent >= 0 && !slices.ContainsFunc(history[:unsent], isOtherWork) {
		return local.ID, nil
	}
	holder, err := repo.ReadCommit(string(local.ID))
	if err != nil {
		return "", err
	}
	holder.Parents = parents
	return repo.WriteCommit(holder)
}
