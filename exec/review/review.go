// Package review gathers what a person needs to judge a run, and has an agent judge it against its plan.
package review

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/runner"
)

// Review is a run as a reviewer sees it.
type Review struct {
	Name   string         `json:"name"`
	Title  string         `json:"title,omitempty"`
	State  state.RunState `json:"state"`
	Branch string         `json:"branch"`
	Base   git.ID         `json:"base"`
	// Commit is the tip that the run gave its branch, and Tip the one that it has now.
	Commit git.ID `json:"commit,omitempty"`
	Tip    git.ID `json:"tip,omitempty"`
	// Verified says that Gates passed on exactly Tip.
	Verified     bool          `json:"verified"`
	Verification string        `json:"verification"`
	Gates        []record.Gate `json:"gates"`
	Surfaces     []string      `json:"verifiedSurfaces"`
	// Grants are what the security profile allowed beyond the default.
	Grants []string `json:"grants,omitempty"`
	// CostUSD is what the work cost, in this run or earlier ones.
	CostUSD float64 `json:"costUSD"`
	Phases  []Phase `json:"phases"`
	// Repairs are the joins, and the result, that an agent or a person had to change.
	Repairs    []Phase     `json:"repairs"`
	Compliance *Compliance `json:"compliance,omitempty"`

	masker *secret.Masker
}

// Phase is a phase or a repair. Only a finished one has more than an intent.
type Phase struct {
	ID    string          `json:"id"`
	Title string          `json:"title,omitempty"`
	State state.NodeState `json:"state"`
	// Intent is the phase's prompt or command.
	Intent       string        `json:"intent,omitempty"`
	Outcome      state.Outcome `json:"outcome,omitempty"`
	Commit       git.ID        `json:"commit,omitempty"`
	Model        string        `json:"model,omitempty"`
	CostUSD      float64       `json:"costUSD"`
	Handoff      string        `json:"handoff,omitempty"`
	Changes      []git.Change  `json:"changes,omitempty"`
	ChangedTests []git.Change  `json:"changedTests,omitempty"`
	Deviations   []Deviation   `json:"deviations,omitempty"`
	Flags        []string      `json:"flags,omitempty"`
	Gates        []record.Gate `json:"gates,omitempty"`
	Surfaces     []string      `json:"verifiedSurfaces,omitempty"`
	Security     Security      `json:"security,omitzero"`
}

// Deviation is a change that differs from the plan, with what the handoff says of it.
type Deviation struct {
	record.Deviation
	Reason string `json:"reason,omitempty"`
}

// Security is what held a phase. A replay may be gated in another mode than the work was done in.
type Security struct {
	Work  dag.Mode `json:"work"`
	Gates dag.Mode `json:"gates"`
	// Gaps are what was left open, if the phase was done on this machine.
	Gaps []string `json:"gaps,omitempty"`
}

// Of gathers the review of a run, finished or not. Its texts are masked here,
// since a secret that has been cut short can no longer be found.
func Of(repo *git.Repo, runs store.Store, run *state.Run, masker *secret.Masker) (*Review, error) {
	tip, err := status.Tip(repo, run)
	if err != nil {
		return nil, err
	}
	spec, report := run.Spec, status.At(run, tip)
	r := &Review{
		Name: spec.Name, Title: masker.String(spec.Plan.Title), State: run.State, Branch: spec.Branch(), Base: git.ID(spec.Base), masker: masker,
		Verified: report.Verified, Verification: report.Verification, Gates: []record.Gate{}, Surfaces: []string{}, Phases: []Phase{}, Repairs: []Phase{},
	}
	if security := spec.Config.Security; security.Mode != dag.Unsafe {
		r.Grants = security.Grants()
	}
	planned := map[string]dag.Phase{}
	for _, p := range spec.Plan.Phases {
		planned[p.ID] = p
	}
	for _, n := range run.Nodes {
		p := Phase{ID: n.ID, State: n.State, CostUSD: n.Usage.CostUSD}
		p.Title, p.Intent = masker.String(planned[n.ID].Title), masker.String(planned[n.ID].Prompt+planned[n.ID].Run.String())
		if n.Result != nil {
			if err := p.fill(repo, runs, spec, n, masker); err != nil {
				return nil, err
			}
		}
		if r.CostUSD += p.CostUSD; n.Kind.IsPhase() {
			r.Phases = append(r.Phases, p)
		} else if p.Model != "" || len(p.Changes) > 0 {
			r.Repairs = append(r.Repairs, p)
		}
		if n.Kind == state.Final && run.State == state.ReviewOpen && string(tip) == run.Commit {
			r.Gates, r.Surfaces = append(r.Gates, p.Gates...), append(r.Surfaces, p.Surfaces...)
		}
	}
	if run.State != state.ReviewOpen {
		return r, nil
	}
	r.Commit, r.Tip = git.ID(run.Commit), tip
	if c := storedCompliance(runs, spec.Name); c != nil && c.Commit == r.Tip {
		r.Compliance = c
	}
	return r, nil
}

// Passed notes the gates that a tip which a person has moved has passed since.
func (r *Review) Passed(gates []record.Gate) {
	if len(gates) > 0 {
		r.Verified, r.Verification, r.Gates, r.Surfaces = true, "verified", masked(gates, r.masker), surfaces(gates, nil)
	}
}

func masked(gates []record.Gate, masker *secret.Masker) []record.Gate {
	for i, g := range gates {
		gates[i].Command, gates[i].Output = masker.String(g.Command), masker.String(g.Output)
	}
	return gates
}

func (p *Phase) fill(repo *git.Repo, runs store.Store, spec *state.Spec, n state.Node, masker *secret.Masker) error {
	rec, err := record.Load(repo, n.Result.Record)
	if err != nil {
		return err
	}
	if rec == nil {
		return fault.New(fault.Damaged, "the record %.10s of %s is gone from the repository", n.Result.Record, n.Label()).Then("%s", spec.Command)
	}
	p.Outcome, p.Commit, p.Model, p.CostUSD, p.Handoff = n.Result.Outcome, rec.Commit, rec.Model, rec.Usage.CostUSD, masker.String(rec.Handoff)
	p.Changes, p.Flags, p.Gates = rec.Changes, rec.Flags, masked(rec.Gates, masker)
	p.ChangedTests = slices.DeleteFunc(slices.Clone(rec.Changes), func(c git.Change) bool { return !isTest(c.Path) })
	var later []dag.Gate
	if n.Kind != state.Final {
		later = slices.DeleteFunc(slices.Clone(spec.Plan.Gates), func(g dag.Gate) bool { return g.Firing != dag.Terminal })
	}
	p.Surfaces = surfaces(rec.Gates, later)
	for _, d := range rec.Deviations {
		p.Deviations = append(p.Deviations, Deviation{d, reason(p.Handoff, d.Path)})
		p.Flags = slices.DeleteFunc(p.Flags, func(flag string) bool { return strings.HasPrefix(flag, d.Path+" was "+d.What) })
	}
	p.Security, err = securityOf(repo, rec, runs.NodeDir(spec.Name, n.ID))
	return err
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
	const most = 3
	var lines []string
	for line := range strings.Lines(handoff) {
		if len(lines) < most && prompt.Names(line, path) {
			lines = append(lines, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "- ")))
		}
	}
	return strings.Join(lines, " ")
}

var testGlobs = []string{
	"**/{test,tests,testdata,__tests__,__snapshots__,spec,e2e}/**",
	"**/*{_test,_spec,.test,.spec,Test,Tests}.*", "**/test_*", "**/conftest.py",
}

func isTest(path string) bool { return dag.MatchAny(testGlobs, path) }

func securityOf(repo *git.Repo, rec *record.Record, dir string) (Security, error) {
	s := Security{Gates: modeOf(rec)}
	history, err := rec.History(repo)
	for _, earlier := range history {
		if earlier.WorkID != rec.WorkID {
			break
		}
		if s.Work = modeOf(earlier); earlier.Outcome == state.Ran {
			break
		}
	}
	var enforced runner.Security
	if text, _ := os.ReadFile(filepath.Join(dir, runner.SecurityName)); json.Unmarshal(text, &enforced) == nil && enforced.Mode == s.Gates {
		if s.Gaps = enforced.Commands.Gaps; enforced.Agent != nil {
			s.Gaps = append(s.Gaps, enforced.Agent.Gaps...)
		}
	}
	return s, err
}

func modeOf(rec *record.Record) dag.Mode {
	for _, line := range rec.Checks {
		if line.Name == "security mode" {
			return dag.Mode(line.Value)
		}
	}
	return ""
}
