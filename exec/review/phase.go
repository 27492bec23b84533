package review

import (
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

// Phase is a phase or a repair. Only a finished one has more than an intent.
type Phase struct {
	ID    string          `json:"id"`
	Title string          `json:"title,omitempty"`
	State state.NodeState `json:"state"`
	// Intent is the phase's prompt or command.
	Intent       string           `json:"intent,omitempty"`
	Outcome      state.Outcome    `json:"outcome,omitempty"`
	Commit       git.ID           `json:"commit,omitempty"`
	Model        string           `json:"model,omitempty"`
	CostUSD      float64          `json:"costUSD"`
	Handoff      string           `json:"handoff,omitempty"`
	Changes      []git.Change     `json:"changes,omitempty"`
	ChangedTests []git.Change     `json:"changedTests,omitempty"`
	TestEdits    []state.TestEdit `json:"testEdits,omitempty"`
	Deviations   []Deviation      `json:"deviations,omitempty"`
	Flags        []string         `json:"flags,omitempty"`
	Gates        []record.Gate    `json:"gates,omitempty"`
	Surfaces     []string         `json:"verifiedSurfaces,omitempty"`
	Security     Security         `json:"security,omitzero"`

	plannedFiles   dag.Files
	awaitsApproval bool
}

// Deviation is a change that differs from the plan, with what the handoff says of it.
type Deviation struct {
	record.Deviation
	Reason string `json:"reason,omitempty"`
}

// phaseReader adds to the nodes of one run what their records say.
type phaseReader struct {
	repo   *git.Repo
	runs   store.Store
	spec   *state.Spec
	masker *secret.Masker
}

func (r phaseReader) read(n *view.Node) (Phase, error) {
	rec, err := r.recordOf(n)
	if err != nil {
		return Phase{}, err
	}
	planned := n.Planned()
	p := Phase{
		ID:           n.ID,
		Title:        r.masker.String(planned.Title),
		State:        n.State,
		Intent:       r.masker.String(planned.Prompt + planned.Run.String()),
		plannedFiles: planned.Files,
	}
	if rec == nil {
		p.CostUSD = n.WorkUSD(nil)
		return p, nil
	}
	p.CostUSD = n.WorkUSD(&rec.Usage)
	p.Outcome = n.Result.Outcome
	p.Commit = rec.Commit
	p.Model = rec.Model
	p.Handoff = r.masker.String(rec.Handoff)
	p.Changes = rec.Changes
	p.ChangedTests = guard.TestsOf(&r.spec.Config).Among(rec.Changes)
	p.TestEdits = n.Result.TestEdits
	p.awaitsApproval = n.Request != nil
	p.Flags = flagsBesidesDeviations(rec)
	p.Gates = masked(rec.Gates, r.masker)
	p.Surfaces = surfaces(rec.Gates, r.gatesAfter(n))
	for _, d := range rec.Deviations {
		p.Deviations = append(p.Deviations, Deviation{d, reason(p.Handoff, d.Path)})
	}
	p.Security, err = securityOf(r.repo, rec, r.runs.NodeDir(r.spec.Name, n.ID))
	return p, err
}

// recordOf returns nil for a node that is not finished.
func (r phaseReader) recordOf(n *view.Node) (*record.Record, error) {
	if n.Result == nil {
		return nil, nil
	}
	rec, err := record.Load(r.repo, n.Result.Record)
	if err == nil && rec == nil {
		const gone = "the record %.10s of %s is gone from the repository"
		return nil, fault.New(fault.Damaged, gone, n.Result.Record, n.Label()).Then("%s", r.spec.Command)
	}
	return rec, err
}

// gatesAfter returns the gates that do not run on n, because they are left for the result.
func (r phaseReader) gatesAfter(n *view.Node) []dag.Gate {
	if n.Kind == state.ResultKind {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.spec.Plan.Gates), func(g dag.Gate) bool { return g.Firing != dag.Terminal })
}

// flagsBesidesDeviations leaves out the flags that repeat a deviation, which a review lists with its reason.
// Records store a flag as plain text, so only its wording links it to its deviation.
func flagsBesidesDeviations(rec *record.Record) []string {
	return slices.DeleteFunc(slices.Clone(rec.Flags), func(flag string) bool {
		return slices.ContainsFunc(rec.Deviations, func(d record.Deviation) bool {
			return strings.HasPrefix(flag, d.String())
		})
	})
}

// surfaces returns those whose steps have all passed, none being left for later.
func surfaces(gates []record.Gate, later []dag.Gate) []string {
	var names []string
	for _, g := range gates {
		if !slices.ContainsFunc(later, func(l dag.Gate) bool { return l.Surface == g.Surface }) {
			names = append(names, g.Surface)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// reason returns the lines of a handoff that name path.
func reason(handoff, path string) string {
	const maxLines = 3
	var lines []string
	for line := range strings.Lines(handoff) {
		if len(lines) < maxLines && prompt.Names(line, path) {
			lines = append(lines, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "- ")))
		}
	}
	return strings.Join(lines, " ")
}
