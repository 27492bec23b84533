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
	// Excused are the changes since the work that no fix made.
	Excused []record.Excuse
	// Dir is the worktree, in which links to the gates' scripts are followed.
	Dir string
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
	uses.scripts, uses.makefiles = r.withTargets(uses.scripts), r.withTargets(uses.makefiles)
	excuses := map[string]record.Excuse{}
	for _, e := range r.Excused {
		excuses[e.Path] = e
	}
	var breaches []string
	for _, c := range changes {
		excuse, excused := excuses[c.Path]
		if excused = excused && excuse.ID == c.New; excused && excuse.ByPerson || slices.Contains(r.Lifted, c.Path) {
			continue
		}
		fix, fixed := fixes[c.Path]
		fixed = fixed && !excused
		why := ""
		switch {
		case r.protects(c.Path):
			why = "it is protected"
		case c.Action != git.Created && slices.ContainsFunc(uses.scripts, func(s string) bool { return s == c.Path || strings.HasPrefix(s, c.Path+"/") }):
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
	return slices.ContainsFunc(r.Protect, func(entry string) bool { return dag.Match(strings.ToLower(entry), strings.ToLower(path)) })
}
