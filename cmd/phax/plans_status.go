package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/exec/lifecycle"
	"phax.dev/phax/exec/repo/git"
)

type plansStatusCmd struct {
	Plans []string `arg:"" optional:"" help:"Default: the plans in docs/plans and plans."`
	Apply bool     `help:"Mark the stale plans as Stale."`
	tagFlags
	JSON bool `help:"Print the result as JSON."`
}

func (plansStatusCmd) Help() string {
	return "An approved plan is stale once it, its spec or a file that it plans has changed, or if its approval has no record."
}

type planStatus struct {
	Path    string             `json:"path"`
	Status  artifact.Status    `json:"status"`
	Stale   bool               `json:"stale"`
	Reasons []lifecycle.Reason `json:"reasons"`
}

func (c *plansStatusCmd) Run(a *app) error {
	repo, err := a.repo()
	if err != nil {
		return err
	}
	defer repo.Close()
	paths := c.Plans
	if len(paths) == 0 {
		paths = slices.Concat(
			filesIn(filepath.Join(repo.Root, "docs", "plans"), ".md", ".cue"),
			filesIn(filepath.Join(repo.Root, "plans"), ".md", ".cue"))
	}
	statuses := []planStatus{}
	var failed error
	for i, tags := range shareTags(paths, c.Tag) {
		status, err := c.status(a, repo, paths[i], tags)
		if failed = cmp.Or(failed, a.explain(err)); err == nil {
			statuses = append(statuses, status)
		}
	}
	if c.JSON {
		return cmp.Or(printJSON(a, statuses), failed)
	}
	for _, s := range statuses {
		verdict := ""
		if s.Stale {
			verdict = ", stale: " + describeReasons(s.Reasons)
		} else if s.Status == artifact.Approved {
			verdict = ", fresh"
		}
		a.printf("%s: %s%s\n", s.Path, cmp.Or(s.Status, "no status"), verdict)
	}
	if len(paths) == 0 {
		a.notef("There is no plan in docs/plans or plans.")
	}
	return failed
}

func (c *plansStatusCmd) status(a *app, repo *git.Repo, path string, tags []string) (planStatus, error) {
	file, err := artifact.Read(eval.Abs(path))
	if err != nil {
		return planStatus{}, err
	}
	s := planStatus{Path: path, Status: file.Status, Reasons: []lifecycle.Reason{}}
	if file.Status != artifact.Approved {
		return s, nil
	}
	plan, err := a.plan(bareProject(), path, tags)
	if err != nil {
		return s, err
	}
	reasons, err := lifecycle.Staleness(a.ctx, repo, file, plan)
	s.Stale, s.Reasons = len(reasons) > 0, append(s.Reasons, reasons...)
	if err == nil && s.Stale && c.Apply {
		s.Status = artifact.Stale
		_, err = lifecycle.Save(file, s.Status, file.Approval)
	}
	return s, err
}
