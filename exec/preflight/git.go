package preflight

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// ConfigFiles are the names that a project's configuration may have.
var ConfigFiles = []string{"phax.cue", "phax.json", "phax.local.cue", "phax.local.json"}

// ownFiles are phax's plans and configuration, whose edits do not make a checkout dirty.
var ownFiles = slices.Concat(ConfigFiles, []string{"phax.schema.json", "plans/**/*.{cue,md}", "docs/plans"})

// Base returns the commit that a run starts from. rev defaults to HEAD.
func Base(repo *git.Repo, rev string) (git.Commit, error) {
	base, err := repo.ReadCommit(cmp.Or(rev, "HEAD"))
	switch {
	case err != nil || base.ID != "":
		return base, err
	case rev != "":
		return base, fault.New(fault.Invalid, "--base %s names no commit", rev).Then("git log --oneline")
	}
	return base, fault.New(fault.UnsafeGit, "the repository has no commit to start from").
		Then(`git add -A && git commit -m "First commit"`)
}

// Identity refuses a user in whose name git cannot commit.
func Identity(ctx context.Context, s *Subject) error { return s.Machine.Repo.CheckIdentity(ctx) }

// Clean refuses a checkout with changes, which a run from its last commit would not see.
func Clean(_ context.Context, s *Subject) error {
	if s.AllowDirty {
		return nil
	}
	repo, spec := s.Machine.Repo, s.Spec
	dirty, err := repo.Dirty()
	if err != nil {
		return err
	}
	home, _ := filepath.Rel(repo.Root, spec.Config.Home)
	dirty = slices.DeleteFunc(dirty, func(path string) bool {
		isPlan := path == spec.Plan.Path || slices.Contains(spec.Plan.Sources, path)
		return isPlan || dag.MatchAny(ownFiles, path) || dag.MatchAny(spec.Config.Copy, path) || dag.Match(home, path)
	})
	if len(dirty) == 0 {
		return nil
	}
	const unseen = "the checkout has uncommitted changes, which the run would not see: " +
		"commit or stash them, or start from HEAD all the same"
	return fault.New(fault.UnsafeGit, unseen).ShowingPaths(dirty).Then("%s --allow-dirty", spec.Command)
}

// Filters refuses a repository whose files need a filter, such as LFS, that is not installed.
func Filters(ctx context.Context, s *Subject) error {
	repo := s.Machine.Repo
	config, err := repo.Config()
	if err != nil {
		return err
	}
	for _, setting := range config {
		section, isRequirement := strings.CutSuffix(setting.Key, ".required")
		name, isFilter := strings.CutPrefix(section, "filter.")
		if !isRequirement || !isFilter || !config.Bool(setting.Key) {
			continue
		}
		command := cmp.Or(config.Get(section+".process"), config.Get(section+".smudge"), config.Get(section+".clean"))
		program, _, _ := strings.Cut(command, " ")
		if s.isInstalled(strings.Trim(program, `"'`)) || !s.usesFilter(ctx, name) {
			continue
		}
		const missing = "the repository needs the git filter %s, whose program %s is not on PATH: install it"
		return fault.New(fault.Preflight, missing, name, program).Then("%s", s.Spec.Command)
	}
	return nil
}

func (s *Subject) usesFilter(ctx context.Context, name string) bool {
	const attributes = ":(glob)**/.gitattributes"
	_, err := s.Machine.Repo.Run(ctx, "grep", "-q", "-F", "-e", "filter="+name, s.Spec.Base, "--", attributes)
	return err == nil
}
