package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/exec/lifecycle"
	"phax.dev/phax/exec/repo/git"
)

type StatusCmd struct {
	Plans []string `arg:"" optional:"" help:"Default: the plans in docs/plans and plans."`
	Apply bool     `help:"Mark the stale plans as Stale."`
	cli.TagFlags
	JSON bool `help:"Print the result as JSON."`
}

func (StatusCmd) Help() string {
	return "An approved plan is stale once it, its spec or a file that it plans has changed, or if its approval has no record."
}

type planStatus struct {
	Path    string             `json:"path"`
	Status  artifact.Status    `json:"status"`
	Stale   bool               `json:"stale"`
	Reasons []lifecycle.Reason `json:"reasons"`
}

func (c *StatusCmd) Run(env *cli.Env) error {
	repo, err := env.Repo()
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
	for i, tags := range cli.ShareTags(paths, c.Tag) {
		status, err := c.status(env, repo, paths[i], tags)
		if failed = cmp.Or(failed, env.Explain(err)); err == nil {
			statuses = append(statuses, status)
		}
	}
	if c.JSON {
		return cmp.Or(cli.PrintJSON(env, statuses), failed)
	}
	for _, s := range statuses {
		verdict := ""
		if s.Stale {
			verdict = ", stale: " + describeReasons(s.Reasons)
		} else if s.Status == artifact.Approved {
			verdict = ", fresh"
		}
		env.Printf("%s: %s%s\n", s.Path, cmp.Or(s.Status, "no status"), verdict)
	}
	if len(paths) == 0 {
		env.Notef("There is no plan in docs/plans or plans.")
	}
	return failed
}

func (c *StatusCmd) status(env *cli.Env, repo *git.Repo, path string, tags []string) (planStatus, error) {
	file, err := artifact.Read(eval.Abs(path))
	if err != nil {
		return planStatus{}, err
	}
	s := planStatus{Path: path, Status: file.Status, Reasons: []lifecycle.Reason{}}
	if file.Status != artifact.Approved {
		return s, nil
	}
	plan, err := env.Plan(cli.BareProject(), path, tags)
	if err != nil {
		return s, err
	}
	reasons, err := lifecycle.Staleness(env.Ctx, repo, file, plan)
	s.Stale, s.Reasons = len(reasons) > 0, append(s.Reasons, reasons...)
	if err == nil && s.Stale && c.Apply {
		s.Status = artifact.Stale
		_, err = lifecycle.Save(file, s.Status, file.Approval)
	}
	return s, err
}
