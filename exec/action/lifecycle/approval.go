package lifecycle

import (
	"context"
	"path/filepath"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// CheckApproval refuses to run a plan that has a status and is not approved and fresh.
// An approval that cannot be checked is only worth a warning, which it gives to notify.
func CheckApproval(ctx context.Context, repo *git.Repo, root string, plan *dag.Plan, notify func(string)) error {
	if plan.Status == "" {
		return nil
	}
	path := plan.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	name := diag.Short(path)
	if status := artifact.Status(plan.Status); status != artifact.Approved {
		const unapproved = "%s is %s, and a plan that has a status runs only while it is Approved"
		return fault.New(fault.Unapproved, unapproved, name, status).
			Then("%s", nextCommand(&artifact.File{Status: status}, name))
	}
	file, err := artifact.Read(path)
	if err != nil {
		return err
	}
	reasons, err := staleness(ctx, repo, file, plan)
	switch {
	case err != nil:
		return err
	case reasons.proveChange():
		return fault.New(fault.Unapproved, "%s is stale: %s", name, reasons).
			Then("read it again, then phax artifact approve %s", dag.Quote(name))
	case len(reasons) > 0:
		notify("warning: " + name + " is marked Approved, but has no approval record that phax can check; " +
			"phax artifact approve writes one")
	}
	return nil
}

// PlanStatus says whether a plan's approval still holds.
type PlanStatus struct {
	Path    string          `json:"path"`
	Status  artifact.Status `json:"status"`
	Stale   bool            `json:"stale"`
	Reasons Reasons         `json:"reasons"`
}

// Compile compiles the plan in question. It is called only if its phases matter.
type Compile func() (*dag.Plan, error)

// StatusOf returns the status of the plan at path. With mark, one that is stale is given the status Stale.
func StatusOf(ctx context.Context, repo *git.Repo, path string, compile Compile, mark bool) (PlanStatus, error) {
	file, err := artifact.Read(eval.Abs(path))
	if err != nil {
		return PlanStatus{}, err
	}
	s := PlanStatus{Path: path, Status: file.Status, Reasons: Reasons{}}
	if file.Status != artifact.Approved {
		return s, nil
	}
	plan, err := compile()
	if err != nil {
		return s, err
	}
	reasons, err := staleness(ctx, repo, file, plan)
	if err != nil || len(reasons) == 0 {
		return s, err
	}
	s.Stale = true
	s.Reasons = reasons
	if mark {
		s.Status = artifact.Stale
		_, err = save(file, s.Status, file.Approval)
	}
	return s, err
}
