package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// jobMaker turns the nodes of one run into jobs.
type jobMaker struct {
	spec   *state.Spec
	phases map[string]*dag.Phase
	// inputs holds a digest of each phase's inputs in the base commit.
	inputs map[string]string
}

func (e *Engine) newJobMaker(ctx context.Context, spec *state.Spec) (*jobMaker, error) {
	m := &jobMaker{spec: spec, phases: map[string]*dag.Phase{}, inputs: map[string]string{}}
	var files []git.File
	byEntry := map[string]string{}
	for i := range spec.Plan.Phases {
		p := &spec.Plan.Phases[i]
		m.phases[p.ID] = p
		if len(p.Inputs) > 0 && files == nil {
			var err error
			if files, err = e.Repo.Files(ctx, git.ID(spec.Base)); err != nil {
				return nil, err
			}
		}
		var digests []string
		for _, entry := range slices.Sorted(slices.Values(p.Inputs)) {
			if byEntry[entry] == "" {
				byEntry[entry] = digestFiles(entry, files)
			}
			digests = append(digests, byEntry[entry])
		}
		m.inputs[p.ID] = record.Digest(digests...)
	}
	return m, nil
}

// digestFiles digests the files that entry covers. They are sorted, as git lists them.
func digestFiles(entry string, files []git.File) string {
	prefix := entry
	if i := strings.IndexAny(entry, `*?[{\`); i >= 0 {
		prefix = entry[:i]
	}
	first, _ := slices.BinarySearchFunc(files, prefix, func(f git.File, p string) int { return strings.Compare(f.Path, p) })
	parts := []string{entry}
	for _, f := range files[first:] {
		if !strings.HasPrefix(f.Path, prefix) {
			break
		}
		if dag.Match(entry, f.Path) {
			parts = append(parts, f.Path, f.Mode, string(f.ID))
		}
	}
	return record.Digest(parts...)
}

// phase returns a node's phase, or for a join or the result the plan's defaults.
func (m *jobMaker) phase(id string) dag.Phase {
	if p, ok := m.phases[id]; ok {
		return *p
	}
	agent := m.spec.Config.Agent
	return dag.Phase{Choice: m.spec.Plan.Choice, Timeout: agent.Timeout, MaxFixAttempts: agent.MaxFixAttempts}
}

// job returns the job of a node whose needs have the given results. It has no route yet.
func (m *jobMaker) job(v state.Vertex, resultOf func(id string) state.Result) *work.Job {
	spec := m.spec
	job := &work.Job{
		Run: spec.Name, Command: spec.Command, Node: v, Plan: spec.Plan, Phase: m.phase(v.ID), Config: spec.Config,
		BaseTree: git.ID(spec.BaseTree), Inputs: m.inputs[v.ID],
	}
	job.Plan.Phases = nil
	for _, id := range v.Needs {
		r := resultOf(id)
		job.Parents = append(job.Parents, work.Parent{ID: id, Commit: git.ID(r.Commit), Tree: git.ID(r.Tree)})
	}
	if len(v.Needs) == 0 {
		job.Parents = []work.Parent{{ID: "base", Commit: git.ID(spec.Base), Tree: job.BaseTree}}
	}
	needs, seen := v.Needs, map[string]bool{}
	if v.Kind.IsPhase() {
		needs = job.Phase.Needs
	}
	for _, id := range needs {
		if seen[id] {
			continue
		}
		seen[id] = true
		r, p := resultOf(id), m.phases[id]
		need := work.Need{ID: id, Title: p.Title, WorkID: r.WorkID, Record: git.ID(r.Record)}
		if !v.Kind.IsPhase() {
			need.Intent = cmp.Or(p.Prompt, "Run `"+p.Run.String()+"`.")
		}
		job.Needs = append(job.Needs, need)
	}
	return job
}
