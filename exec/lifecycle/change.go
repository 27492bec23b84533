package lifecycle

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// Record returns the approval of a plan as it is now, against HEAD.
func Record(repo *git.Repo, file *artifact.File, plan *dag.Plan) (artifact.Approval, error) {
	head, err := headCommit(repo)
	record := artifact.Approval{Hash: hash(repo, file, plan), Base: string(head)}
	if err != nil || file.Spec == "" {
		return record, err
	}
	spec, err := findSpec(repo, file)
	if err != nil {
		return record, err
	}
	switch name := dag.Quote(diag.Short(spec.Path)); spec.Status {
	case artifact.Draft, artifact.Stale:
		return record, fault.New(fault.Unapproved, "the plan's spec is not approved").Then("phax artifact approve %s", name)
	case artifact.Abandoned:
		return record, fault.New(fault.Unapproved, "the plan's spec is abandoned").Then("phax artifact reopen %s", name)
	}
	record.Spec = spec.Hash()
	return record, nil
}

func headCommit(repo *git.Repo) (git.ID, error) {
	head, err := repo.ReadCommit("HEAD")
	if err == nil && head.ID == "" {
		err = fault.New(fault.UnsafeGit, "the repository has no commit to approve a plan against").Then("git commit")
	}
	return head.ID, err
}

// Save gives a file a status and a record, moves it into or out of archive/, and
// returns it as it then is. Each step is atomic, and no other file is replaced.
func Save(file *artifact.File, status artifact.Status, record artifact.Approval) (*artifact.File, error) {
	next, err := file.With(status, record)
	if err != nil {
		return nil, err
	}
	next.Path = artifact.Place(file.Path, status)
	if _, err := os.Lstat(next.Path); err == nil && next.Path != file.Path {
		return nil, fault.New(fault.Invalid, "%s exists already; rename one of the two", diag.Short(next.Path))
	}
	target, err := filepath.EvalSymlinks(file.Path)
	if err != nil {
		return nil, err
	}
	saved, err := os.ReadFile(target)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(next.Path), 0o755); err != nil {
		return nil, err
	}
	if err := renameio.WriteFile(target, next.Bytes(saved), 0o644); err != nil {
		return nil, err
	}
	return next, os.Rename(file.Path, next.Path)
}
