// Package lifecycle holds specs and plans to the repository: it records approvals,
// and finds what has changed since one.
package lifecycle

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/exec/repo/git"
)

// Cause is why an approval no longer holds.
type Cause string

// The causes.
const (
	SelfChanged   Cause = "self-changed"
	SpecChanged   Cause = "spec-changed"
	GroundChanged Cause = "ground-changed"
	MissingRecord Cause = "missing-record"
)

// Reason is a cause with the files behind it.
type Reason struct {
	Cause Cause    `json:"reason"`
	Files []string `json:"files,omitempty"`
}

// Reasons are all that speak against an approval.
type Reasons []Reason

// proveChange reports whether something has changed. A missing record only leaves that open.
func (reasons Reasons) proveChange() bool {
	return slices.ContainsFunc(reasons, func(r Reason) bool { return r.Cause != MissingRecord })
}

// staleness returns the reasons that an approved plan is stale at HEAD; none if it is fresh.
func staleness(ctx context.Context, repo *git.Repo, file *artifact.File, plan *dag.Plan) (Reasons, error) {
	record := file.Approval
	if record.Hash == "" {
		return Reasons{{Cause: MissingRecord}}, nil
	}
	var reasons Reasons
	if hash(repo, file, plan) != record.Hash {
		reasons = append(reasons, Reason{Cause: SelfChanged})
	}
	if file.Spec != "" {
		spec, err := findSpec(repo, file)
		if err != nil || spec.Hash() != record.Spec || spec.Status == artifact.Abandoned {
			reasons = append(reasons, Reason{SpecChanged, []string{file.Spec}})
		}
	}
	// A shallow clone, or a rewritten history, may lack the base.
	base, err := repo.ReadCommit(record.Base)
	if err != nil || base.ID == "" {
		return append(reasons, Reason{Cause: MissingRecord}), ctx.Err()
	}
	head, err := headCommit(repo)
	if err != nil {
		return nil, err
	}
	changed, err := changedPaths(ctx, repo, base.ID, head)
	// Committing the approval is no change of ground, even for a plan that edits docs/**.
	changed = slices.DeleteFunc(overlap.Of(plan).Covered(changed), func(path string) bool {
		return slices.Contains(plan.Sources, path) || path == file.Spec
	})
	if len(changed) > 0 {
		reasons = append(reasons, Reason{GroundChanged, changed})
	}
	return reasons, err
}

// changedPaths returns the paths that differ between two commits.
func changedPaths(ctx context.Context, repo *git.Repo, from, to git.ID) ([]string, error) {
	changes, err := repo.Diff(ctx, from, to)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

// hash covers a plan with what it imports and embeds.
func hash(repo *git.Repo, file *artifact.File, plan *dag.Plan) string {
	var parts []string
	self, _ := filepath.EvalSymlinks(file.Path)
	for _, name := range plan.Sources {
		if path := filepath.Join(repo.Root, name); path != file.Path && path != self {
			text, _ := source.Read(path, new(diag.List))
			parts = append(parts, text)
		}
	}
	return file.Hash(parts...)
}

// findSpec reads a plan's spec: from the repository's root or beside the plan, archived or not.
func findSpec(repo *git.Repo, plan *artifact.File) (*artifact.File, error) {
	named := filepath.Join(repo.Root, plan.Spec)
	for _, path := range []string{named, filepath.Join(filepath.Dir(plan.Path), plan.Spec)} {
		for _, path := range []string{path, artifact.Place(path, artifact.Completed)} {
			if _, err := os.Stat(path); err == nil {
				return artifact.Read(path)
			}
		}
	}
	return artifact.Read(named)
}
