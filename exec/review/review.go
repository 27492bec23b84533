// Package review gathers what a person needs to judge a run, and has an agent judge it against its plan.
package review

import (
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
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
	Verified     bool              `json:"verified"`
	Verification view.Verification `json:"verification"`
	Gates        []record.Gate     `json:"gates"`
	Surfaces     []string          `json:"verifiedSurfaces"`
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

// Of gathers the review of a run, finished or not. Its texts are masked here,
// since a secret that has been cut short can no longer be found.
func Of(repo *git.Repo, runs store.Store, run *state.Run, masker *secret.Masker) (*Review, error) {
	v, err := view.Read(repo, run)
	if err != nil {
		return nil, err
	}
	spec := v.Spec
	verification := v.Verification()
	r := &Review{
		Name:         spec.Name,
		Title:        masker.String(spec.Plan.Title),
		State:        v.State,
		Branch:       spec.Branch(),
		Base:         git.ID(spec.Base),
		Verified:     verification == view.Verified,
		Verification: verification,
		Gates:        []record.Gate{},
		Surfaces:     []string{},
		Phases:       []Phase{},
		Repairs:      []Phase{},
		masker:       masker,
	}
	if security := spec.Config.Security; security.Mode != dag.Unsafe {
		r.Grants = security.Grants()
	}
	reader := phaseReader{repo, runs, spec, masker}
	for i := range v.Nodes {
		n := &v.Nodes[i]
		p, err := reader.read(n)
		if err != nil {
			return nil, err
		}
		r.CostUSD += p.CostUSD
		if n.Kind.IsPhase() {
			r.Phases = append(r.Phases, p)
		} else if p.Model != "" || len(p.Changes) > 0 {
			r.Repairs = append(r.Repairs, p)
		}
		if n.Kind == state.ResultKind && v.State == state.ReviewOpen && !v.Moved() {
			r.Gates = append(r.Gates, p.Gates...)
			r.Surfaces = append(r.Surfaces, p.Surfaces...)
		}
	}
	if v.State != state.ReviewOpen {
		return r, nil
	}
	r.Commit = git.ID(v.Commit)
	r.Tip = v.Tip
	if c := storedCompliance(runs, spec.Name); c != nil && c.Commit == r.Tip {
		r.Compliance = c
	}
	return r, nil
}

// Passed notes the gates that a tip which a person has moved has passed since.
func (r *Review) Passed(gates []record.Gate) {
	if len(gates) == 0 {
		return
	}
	r.Verified, r.Verification = true, view.Verified
	r.Gates = masked(gates, r.masker)
	r.Surfaces = surfaces(gates, nil)
}

func masked(gates []record.Gate, masker *secret.Masker) []record.Gate {
	for i, g := range gates {
		gates[i].Command = masker.String(g.Command)
		gates[i].Output = masker.String(g.Output)
	}
	return gates
}
