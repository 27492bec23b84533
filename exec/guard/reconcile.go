// Package guard holds a change to the rules: the files that its phase planned,
// the protected paths, and the resolution of conflicts.
package guard

import (
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Reconcile returns how changes deviate from the planned files. A phase that plans none has no deviations.
func Reconcile(files dag.Files, changes []git.Change) []record.Deviation {
	all := files.All()
	if len(all) == 0 {
		return nil
	}
	var deviations []record.Deviation
	for _, c := range changes {
		planned := all
		if c.Action == git.Deleted {
			planned = slices.Concat(files.Delete, files.Optional, files.Edit)
		}
		if !dag.MatchAny(planned, c.Path) {
			deviations = append(deviations, record.Deviation{Path: c.Path, What: string(c.Action) + " but not planned"})
		}
	}
	for _, promise := range []struct {
		entries []string
		what    string
		keeps   []git.Action
	}{
		{files.Create, "planned but not created", []git.Action{git.Created, git.Edited}},
		{files.Edit, "planned but not edited", []git.Action{git.Created, git.Edited, git.Deleted}},
		{files.Delete, "planned but not deleted", []git.Action{git.Deleted}},
	} {
		for _, entry := range promise.entries {
			keeps := func(c git.Change) bool {
				return slices.Contains(promise.keeps, c.Action) && dag.Match(entry, c.Path)
			}
			if !slices.ContainsFunc(changes, keeps) {
				deviations = append(deviations, record.Deviation{Path: entry, What: promise.what})
			}
		}
	}
	return deviations
}
