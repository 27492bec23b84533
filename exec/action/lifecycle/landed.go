package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// Landed is a finished run, whose changes may have outdated other plans.
type Landed struct {
	run     *state.Run
	changed []string
}

// Land finds the paths that a finished run has changed.
func Land(ctx context.Context, repo *git.Repo, run *state.Run) (Landed, error) {
	if run.Commit == "" {
		name := run.Spec.Name
		return Landed{}, fault.New(fault.Invalid, "run %s has no result yet", name).Then("phax resume %s", name)
	}
	changed, err := changedPaths(ctx, repo, git.ID(run.Spec.Base), git.ID(run.Commit))
	return Landed{run: run, changed: changed}, err
}

// Impact is what a run's changes mean for a plan.
type Impact struct {
	Path     string `json:"path"`
	Outdated bool   `json:"outdated"`
	// Files are those that the plan names and the run has changed.
	Files []string `json:"files"`
	// Unknown is set for a plan that names no files.
	Unknown bool `json:"-"`
}

// ImpactOn goes by the files that the plan names.
func (l Landed) ImpactOn(plan *dag.Plan) Impact {
	footprint := overlap.Of(plan)
	files := append([]string{}, footprint.Covered(l.changed)...)
	return Impact{Path: plan.Path, Outdated: len(files) > 0, Files: files, Unknown: footprint.Empty()}
}

const adjustTask = "Find what in the plan no longer holds: work that is done, files and names that have moved, " +
	"decisions that were made otherwise. Propose the edits, and make them once I agree. " +
	"Edit only the plan, do not carry it out, and leave its status and approval to me."

// AdjustPrompt returns what a person would ask of an agent to bring a plan up to date with the run.
func (l Landed) AdjustPrompt(plan *dag.Plan) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Help me bring the phax plan %s up to date. ", plan.Path)
	fmt.Fprintf(&b, "The run %s has finished since it was written.\n\n", l.run.Spec.Name)
	fmt.Fprintf(&b, "That run changed %s. ", cmp.Or(SomeFiles(l.changed), "no file"))
	fmt.Fprintf(&b, "Read its changes with: git diff %s %s\n", l.run.Spec.Base, l.run.Commit)
	if impact := l.ImpactOn(plan); impact.Outdated {
		fmt.Fprintf(&b, "Of those files, the plan names %s.\n", SomeFiles(impact.Files))
	}
	fmt.Fprintf(&b, "\n%s Check the result with: phax vet %s\n", adjustTask, dag.Quote(plan.Path))
	return b.String()
}
