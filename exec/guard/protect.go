package guard

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Rules are the protections of one node.
type Rules struct {
	Protect []string
	// Gates are all that will ever judge the work, terminal ones too.
	Gates []dag.Gate
	// Lifted are the literal paths that may be changed all the same.
	Lifted []string
	// Deletable are the paths that even a fix may delete, or rename.
	Deletable map[string]bool
	// Exemptions are the changes since the work that no fix made.
	Exemptions []record.Exemption
	// Dir is the worktree, in which links to the gates' scripts are followed.
	Dir string
}

// Breaches returns a sentence for each protected path that changes touch. beforeFixes is
// the tree before any fix, and tree the one after the changes.
func (r Rules) Breaches(
	ctx context.Context, repo *git.Repo, changes []git.Change, beforeFixes, tree git.ID,
) (breaches []string, err error) {
	sinceWork, err := repo.Diff(ctx, beforeFixes, tree)
	if err != nil {
		return nil, err
	}
	fixes := map[string]git.Change{}
	for _, c := range sinceWork {
		fixes[c.Path] = c
	}
	exemptions := map[string]record.Exemption{}
	for _, e := range r.Exemptions {
		exemptions[e.Path] = e
	}
	used := usesOf(r.Gates)
	used.scripts = r.withTargets(used.scripts)
	used.makefiles = r.withTargets(used.makefiles)
	for _, c := range changes {
		exemption, listed := exemptions[c.Path]
		exempt := listed && exemption.ID == c.New
		if exempt && exemption.ByPerson || slices.Contains(r.Lifted, c.Path) {
			continue
		}
		why := r.whyNobodyMay(c, used)
		if fix, fixed := fixes[c.Path]; why == "" && fixed && !exempt {
			why, err = r.whyNoFixMay(repo, fix, c, used)
			if err != nil {
				return nil, err
			}
		}
		if why != "" {
			breaches = append(breaches, fmt.Sprintf("%s was %s, but %s", c.Path, c.Action, why))
		}
	}
	return breaches, nil
}

// whyNobodyMay returns what forbids a change to the work and to its fixes alike, or "".
func (r Rules) whyNobodyMay(c git.Change, used *uses) string {
	// The path may be a link to the script's folder.
	isChanged := func(script string) bool { return script == c.Path || strings.HasPrefix(script, c.Path+"/") }
	switch {
	case r.protects(c.Path):
		return "it is protected"
	case c.Action != git.Created && slices.ContainsFunc(used.scripts, isChanged):
		return "a gate runs it"
	}
	return ""
}

// whyNoFixMay returns what forbids the part of the whole change of a path that a fix made, or "".
func (r Rules) whyNoFixMay(repo *git.Repo, fix, whole git.Change, used *uses) (string, error) {
	switch {
	case whole.Action == git.Deleted && !r.Deletable[whole.Path]:
		return "a fix may not delete a file that was there before the work", nil
	case used.isMakefile(whole.Path):
		return "a fix may not change the Makefile that a gate runs", nil
	}
	script, err := used.changedScript(repo, fix, whole)
	if err != nil || script == "" {
		return "", err
	}
	return fmt.Sprintf("a fix may not change the script %q, which a gate runs", script), nil
}

// MadeByPlan returns the files that the tree input has and the tree base lacks, if changes delete any file.
// One of the base's that has only been moved is not among them.
func MadeByPlan(
	ctx context.Context, repo *git.Repo, base, input git.ID, changes []git.Change,
) (map[string]bool, error) {
	made := map[string]bool{}
	if !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Action == git.Deleted }) {
		return made, nil
	}
	sinceBase, err := repo.Diff(ctx, base, input)
	moved := map[git.ID]bool{}
	for _, c := range sinceBase {
		if c.Action == git.Deleted {
			moved[c.Old] = true
		}
	}
	for _, c := range sinceBase {
		made[c.Path] = c.Action == git.Created && !moved[c.New]
	}
	return made, err
}

// withTargets adds to paths the files in the worktree that they lead to through links.
func (r Rules) withTargets(paths []string) []string {
	for _, p := range paths {
		if target, err := filepath.EvalSymlinks(filepath.Join(r.Dir, p)); err == nil {
			paths = append(paths, strings.TrimPrefix(target, r.Dir+"/"))
		}
	}
	return paths
}

// protects ignores case, as the file systems of macOS and Windows do.
func (r Rules) protects(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(r.Protect, func(entry string) bool { return dag.Match(strings.ToLower(entry), path) })
}
