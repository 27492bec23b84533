package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/exec/action/lifecycle"
	"phax.dev/phax/exec/action/planset"
)

type StatusCmd struct {
	Plans []string `arg:"" optional:"" help:"Default: the plans in docs/plans and plans."`
	Apply bool     `help:"Mark the stale plans as Stale."`
	cli.TagFlags
	JSON bool `help:"Print the result as JSON."`
}

func (StatusCmd) Help() string {
	return "An approved plan is stale once it, its spec or a file that it plans has changed, " +
		"or if its approval has no record."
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
			planset.InFolder(filepath.Join(repo.Root, "docs", "plans"), ".md", ".cue"),
			planset.InFolder(filepath.Join(repo.Root, "plans"), ".md", ".cue"))
	}
	statuses := []lifecycle.PlanStatus{}
	var failed error
	for i, tags := range planset.ShareTags(paths, c.Tag) {
		s, err := lifecycle.StatusOf(env.Ctx, repo, paths[i], compiler(env, paths[i], tags), c.Apply)
		if err != nil {
			failed = cmp.Or(failed, env.Explain(err))
			continue
		}
		statuses = append(statuses, s)
	}
	if c.JSON {
		return cmp.Or(cli.PrintJSON(env, statuses), failed)
	}
	for _, s := range statuses {
		env.Printf("%s: %s%s\n", s.Path, cmp.Or(s.Status, "no status"), freshness(s))
	}
	if len(paths) == 0 {
		env.Notef("There is no plan in docs/plans or plans.")
	}
	return failed
}

func freshness(s lifecycle.PlanStatus) string {
	switch {
	case s.Stale:
		return ", stale: " + s.Reasons.String()
	case s.Status == artifact.Approved:
		return ", fresh"
	}
	return ""
}
