package lifecycle

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// verbs name the subcommand of phax artifact that gives each status.
var verbs = []struct {
	verb   string
	status artifact.Status
}{
	{"approve", artifact.Approved},
	{"stale", artifact.Stale},
	{"reopen", artifact.Draft},
	{"abandon", artifact.Abandoned},
	{"complete", artifact.Completed},
}

// Verb returns the word that gives a status.
func Verb(status artifact.Status) string {
	for _, v := range verbs {
		if v.status == status {
			return v.verb
		}
	}
	return ""
}

// StatusAfter returns the status that a word gives, if it gives one.
func StatusAfter(verb string) (artifact.Status, bool) {
	for _, v := range verbs {
		if v.verb == verb {
			return v.status, true
		}
	}
	return "", false
}

// nextCommand returns the command that takes a file to its usual next status.
func nextCommand(file *artifact.File, path string) string {
	return "phax artifact " + Verb(file.Next()[0]) + " " + dag.Quote(path)
}

// Change gives the spec or plan at path a status, and returns it as it then is.
// Only the approval of a plan calls compile and open, so all else works outside a repository too.
func Change(path string, to artifact.Status, compile Compile, open func() (*git.Repo, error)) (*artifact.File, error) {
	file, err := artifact.Read(eval.Abs(path))
	if err != nil {
		return nil, err
	}
	if to != file.Status && !slices.Contains(file.Next(), to) {
		from := cmp.Or(file.Status, "without a status")
		return nil, fault.New(fault.Unapproved, "a %s that is %s cannot become %s", file.Kind, from, to).
			Then("%s", nextCommand(file, path))
	}
	if to == artifact.Draft {
		return save(file, to, artifact.Approval{})
	}
	if to != artifact.Approved || file.Kind != artifact.Plan {
		return save(file, to, file.Approval)
	}
	plan, err := compile()
	if err != nil {
		return nil, err
	}
	repo, err := open()
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	approval, err := approvalOf(repo, file, plan)
	if err != nil {
		return nil, err
	}
	return save(file, to, approval)
}

// approvalOf returns the approval of a plan as it is now, against HEAD.
func approvalOf(repo *git.Repo, file *artifact.File, plan *dag.Plan) (artifact.Approval, error) {
	head, err := headCommit(repo)
	approval := artifact.Approval{Hash: hash(repo, file, plan), Base: string(head)}
	if err != nil || file.Spec == "" {
		return approval, err
	}
	spec, err := findSpec(repo, file)
	if err != nil {
		return approval, err
	}
	name := dag.Quote(diag.Short(spec.Path))
	switch spec.Status {
	case artifact.Draft, artifact.Stale:
		return approval, fault.New(fault.Unapproved, "the plan's spec is not approved").
			Then("phax artifact approve %s", name)
	case artifact.Abandoned:
		return approval, fault.New(fault.Unapproved, "the plan's spec is abandoned").
			Then("phax artifact reopen %s", name)
	}
	approval.Spec = spec.Hash()
	return approval, nil
}

func headCommit(repo *git.Repo) (git.ID, error) {
	head, err := repo.ReadCommit("HEAD")
	if err == nil && head.ID == "" {
		err = fault.New(fault.UnsafeGit, "the repository has no commit to approve a plan against").Then("git commit")
	}
	return head.ID, err
}

// save gives a file a status and an approval, moves it into or out of archive/, and
// returns it as it then is. Each step is atomic, and no other file is replaced.
func save(file *artifact.File, status artifact.Status, approval artifact.Approval) (*artifact.File, error) {
	next, err := file.With(status, approval)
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
