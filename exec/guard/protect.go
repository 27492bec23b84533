package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/git"
)

// Rules are the protections of one node.
type Rules struct {
	Protect []string
	// Gates are all that will ever judge the work, terminal ones too.
	Gates []dag.Gate
	// Lifted are the literal paths that may be changed all the same.
	Lifted []string
}

// Breaches returns a sentence for each protected path that changes touch. worked is
// the tree before any fix, and tree the one after the changes.
func (r Rules) Breaches(ctx context.Context, repo *git.Repo, changes []git.Change, worked, tree git.ID) ([]string, error) {
	sinceWork, err := repo.Diff(ctx, worked, tree)
	if err != nil {
		return nil, err
	}
	fixes := map[string]git.Change{}
	for _, c := range sinceWork {
		fixes[c.Path] = c
	}
	uses := usesOf(r.Gates)
	var breaches []string
	for _, c := range changes {
		if slices.Contains(r.Lifted, c.Path) {
			continue
		}
		fix, fixed := fixes[c.Path]
		why := ""
		switch {
		case r.protects(c.Path):
			why = "it is protected"
		case c.Action != git.Created && slices.Contains(uses.scripts, c.Path):
			why = "a gate runs it"
		case fixed && c.Action == git.Deleted:
			why = "a fix may not delete a file that was there before the work"
		case fixed && uses.isMakefile(c.Path):
			why = "a fix may not change the Makefile that a gate runs"
		case fixed:
			script, err := uses.changedScript(repo, fix, c)
			if err != nil {
				return nil, err
			}
			if script != "" {
				why = fmt.Sprintf("a fix may not change the script %q, which a gate runs", script)
			}
		}
		if why != "" {
			breaches = append(breaches, fmt.Sprintf("%s was %s, but %s", c.Path, c.Action, why))
		}
	}
	return breaches, nil
}

// protects ignores case, as the file systems of macOS and Windows do.
func (r Rules) protects(path string) bool {
	return slices.ContainsFunc(r.Protect, func(entry string) bool { return dag.Match(strings.ToLower(entry), strings.ToLower(path)) })
}
