package review

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"phax.dev/phax/eval/answer"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers"
)

// Verdict is an agent's opinion of a result.
type Verdict string

// The verdicts. Inconclusive stands for an answer that holds none of the others.
const (
	Conformant     Verdict = "conformant"
	WithDeviations Verdict = "conformant-with-deviations"
	Divergent      Verdict = "divergent"
	Inconclusive   Verdict = "inconclusive"
)

// Compliance is a verdict on whether a commit does what the plan asked.
type Compliance struct {
	Version int    `json:"version"`
	Commit  git.ID `json:"commit"`
	// Asked is a digest of the question, so that the same one is not paid for twice.
	Asked   string  `json:"asked"`
	Model   string  `json:"model"`
	CostUSD float64 `json:"costUSD"`
	Answer
}

// Answer is what the agent says.
type Answer struct {
	Verdict  Verdict   `json:"verdict"`
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
}

// Finding is one way in which a phase's change differs from what was asked.
type Finding struct {
	Phase string `json:"phase"`
	Text  string `json:"text"`
}

const complianceTask = `Judge whether the change below does what its plan asked: no less, and no more. Code quality is not your concern.
Go through the phases, and give a finding for each thing that was asked and not done, done and not asked, or only claimed,
and for each test that was weakened. The verdict is ` + Conformant + ` with no findings, ` + WithDeviations + ` if the plan's
intent is met all the same, and otherwise ` + Divergent + `.`

// Reviewer has an agent, which can change nothing, read the result of a finished run.
type Reviewer struct {
	Repo   *git.Repo
	Runs   store.Store
	Run    *state.Run
	Review *Review
	// Caller is not called for an answer that is stored.
	Caller func(dag.Choice) (*agent.Caller, error)
	// Charge is told what each call has used.
	Charge func(providers.Usage)
}

func (r Reviewer) path(file string) string {
	return filepath.Join(r.Runs.RunDir(r.Run.Spec.Name), file)
}

const complianceName = "compliance"

// Compliance returns the verdict on the branch's tip: the stored one, unless the question is new or again is set.
func (r Reviewer) Compliance(ctx context.Context, choice dag.Choice, again bool) (*Compliance, error) {
	brief, err := r.brief(ctx, string(complianceTask))
	if err != nil {
		return nil, err
	}
	asked := record.Digest(brief, choice.Model, choice.Effort)
	if c := r.Review.Compliance; c != nil && c.Asked == asked && c.Verdict != Inconclusive && !again {
		return c, nil
	}
	question := agent.Question{Prompt: brief, Schema: answer.Compliance.Schema()}
	route, outcome, err := r.ask(ctx, complianceName, choice, question)
	if err != nil {
		return nil, err
	}
	c := &Compliance{
		Version: store.Version,
		Commit:  r.Review.Tip,
		Asked:   asked,
		Model:   route.Model,
		CostUSD: outcome.Usage.CostUSD,
		Answer:  answerIn(outcome.Message),
	}
	return c, store.WriteJSON(r.path(complianceName+".json"), c)
}

// answerIn takes a message that holds no valid answer for the summary of an inconclusive one.
func answerIn(message string) Answer {
	found, err := agent.Decode[Answer](message, answer.Compliance.Check)
	if err != nil {
		found = Answer{Verdict: Inconclusive, Summary: message}
	}
	if found.Findings == nil {
		found.Findings = []Finding{}
	}
	return found
}

func storedCompliance(runs store.Store, run string) *Compliance {
	c := readStored[Compliance](stored.Compliance, filepath.Join(runs.RunDir(run), complianceName+".json"))
	if c.Version != store.Version {
		return nil
	}
	return &c
}

// readStored returns the zero value for a file that cannot be read, since it can be made again.
func readStored[T any](format *stored.Format, path string) T {
	var none, read T
	text, err := os.ReadFile(path)
	if err != nil || format.Check(text) != nil || json.Unmarshal(text, &read) != nil {
		return none
	}
	return read
}

// ask puts one question, and keeps its transcript under name in the run's folder.
// The route is the one that has answered.
func (r Reviewer) ask(
	ctx context.Context, name string, choice dag.Choice, question agent.Question,
) (route providers.Route, outcome providers.Outcome, err error) {
	caller, err := r.Caller(choice)
	if err != nil {
		return route, outcome, err
	}
	// A call that cannot be made must leave the last one's transcript alone.
	if err := caller.Ready(ctx); err != nil {
		return route, outcome, err
	}
	transcript, err := os.OpenFile(r.path(name+dialog.TranscriptSuffix), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return route, outcome, err
	}
	question.Prompt = caller.Masker.String(question.Prompt)
	question.Access = providers.ReadOnly
	question.Env = []string{"PHAX_RUN=" + r.Run.Spec.Name, "PHAX_PHASE=result", "PHAX_STEP=" + string(state.Review)}
	question.Transcript = transcript
	outcome, err = caller.Ask(ctx, question)
	r.Charge(outcome.Usage)
	return caller.Route(), outcome, errors.Join(err, transcript.Close())
}
