package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/landing"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// jobMaker turns the nodes of one run into jobs.
type jobMaker struct {
	repo   *git.Repo
	spec   *state.Spec
	phases map[string]*dag.Phase
	// inputs holds a digest of each phase's inputs in the base commit.
	inputs map[string]string
	// landings holds what history says of each phase that has a record.
	landings     map[string]landing.Verdict
	history      *landing.History
	surroundings func(*work.Job) string
}

func newJobMaker(ctx context.Context, machine *work.Machine, spec *state.Spec) (*jobMaker, error) {
	repo := machine.Repo
	m := &jobMaker{
		repo:         repo,
		spec:         spec,
		history:      landing.New(repo, spec.Plan.Name, git.ID(spec.Base)),
		phases:       map[string]*dag.Phase{},
		inputs:       map[string]string{},
		landings:     map[string]landing.Verdict{},
		surroundings: surroundingsOf(machine, spec),
	}
	return m, m.learn(ctx, repo, spec.Plan.Phases)
}

// learn adds phases, or replaces those of the same ids.
func (m *jobMaker) learn(ctx context.Context, repo *git.Repo, phases []dag.Phase) error {
	var files []git.File
	if slices.ContainsFunc(phases, func(p dag.Phase) bool { return len(p.Inputs) > 0 }) {
		var err error
		files, err = repo.Files(ctx, git.ID(m.spec.Base))
		if err != nil {
			return err
		}
	}
	// Many phases name the same inputs.
	byEntry := map[string]string{}
	for i := range phases {
		p := &phases[i]
		var digests []string
		for _, entry := range slices.Sorted(slices.Values(p.Inputs)) {
			if byEntry[entry] == "" {
				byEntry[entry] = digestFiles(entry, files)
			}
			digests = append(digests, byEntry[entry])
		}
		m.phases[p.ID] = p
		m.inputs[p.ID] = record.Digest(digests...)
	}
	return nil
}

// digestFiles digests the files that entry covers. They are sorted, as git lists them.
func digestFiles(entry string, files []git.File) string {
	prefix := entry
	if i := strings.IndexAny(entry, `*?[{\`); i >= 0 {
		prefix = entry[:i]
	}
	byPath := func(f git.File, path string) int { return strings.Compare(f.Path, path) }
	first, _ := slices.BinarySearchFunc(files, prefix, byPath)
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
	limits := m.spec.Config.Agent
	return dag.Phase{Choice: m.spec.Plan.Choice, Timeout: limits.Timeout, MaxFixAttempts: limits.MaxFixAttempts}
}

// job returns the job of a node whose needs have the given results. It has no route yet.
func (m *jobMaker) job(v state.Vertex, resultOf func(id string) state.Result) *work.Job {
	spec := m.spec
	job := &work.Job{
		Run:      spec.Name,
		Command:  spec.Command,
		Node:     v,
		Plan:     spec.Plan,
		Phase:    m.phase(v.ID),
		Config:   spec.Config,
		Base:     git.ID(spec.Base),
		Regate:   spec.Regate,
		BaseTree: git.ID(spec.BaseTree),
		Inputs:   m.inputs[v.ID],
		Parents:  m.parents(v, resultOf),
		Needs:    m.needs(v, resultOf),
	}
	job.Plan.Phases = nil
	job.Surroundings = m.surroundings(job)
	job.Landing, _ = m.landingOf(v)
	return job
}

func (m *jobMaker) parents(v state.Vertex, resultOf func(id string) state.Result) (parents []work.Parent) {
	if len(v.Needs) == 0 {
		return []work.Parent{{ID: "base", Commit: git.ID(m.spec.Base), Tree: git.ID(m.spec.BaseTree)}}
	}
	for _, id := range v.Needs {
		result := resultOf(id)
		parents = append(parents, work.Parent{ID: id, Commit: git.ID(result.Commit), Tree: git.ID(result.Tree)})
	}
	return parents
}

// needs returns the phases that a phase names, or those that a join brings together.
func (m *jobMaker) needs(v state.Vertex, resultOf func(id string) state.Result) (needs []work.Need) {
	ids := v.Needs
	if v.Kind.IsPhase() {
		ids = m.phase(v.ID).Needs
	}
	seen := map[string]bool{}
	for _, id := range ids {
		if seen[id] {
			continue
		}
		seen[id] = true
		result, phase := resultOf(id), m.phase(id)
		need := work.Need{ID: id, Title: phase.Title, WorkID: result.WorkID, Record: git.ID(result.Record)}
		if !v.Kind.IsPhase() {
			need.Intent = cmp.Or(phase.Prompt, "Run `"+phase.Run.String()+"`.")
		}
		needs = append(needs, need)
	}
	return needs
}
