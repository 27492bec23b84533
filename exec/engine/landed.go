package engine

import (
	"context"
	"fmt"
	"strings"

	"phax.dev/phax/exec/repo/landing"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// The answers to a phase that asks whether its work has landed.
const (
	answerLanded = "landed"
	answerAgain  = "again"
)

// landingOf returns what history, or a person, says of a node's earlier work. If neither has, it returns the question.
func (m *jobMaker) landingOf(v state.Vertex) (landed record.Landing, question string) {
	verdict := m.landings[v.ID]
	if verdict.Doubt == nil {
		return verdict.Landing, ""
	}
	question = m.questionOn(v.ID, verdict.Doubt)
	answer := strings.ToLower(strings.Trim(v.Question.Answer, " .\t\r\n"))
	if v.Question.Text != question || answer != answerLanded && answer != answerAgain {
		return verdict.Landing, question
	}
	return verdict.Rule(answer == answerLanded), ""
}

func (m *jobMaker) questionOn(id string, doubt *landing.Doubt) string {
	answer := "phax answer " + m.spec.Name + " " + id + " "
	return strings.Join([]string{
		fmt.Sprintf("Has this phase's work landed in the base? The commit %s %s.", doubt.Commit.Short(), doubt.Why),
		"If it has, and the phase is to add nothing: " + answer + answerLanded,
		"If its change is to be applied again: " + answer + answerAgain,
	}, "\n")
}

// lookUp finds a job's earlier work, and tells the job, and any later one of its node, whether that has landed.
func (m *jobMaker) lookUp(ctx context.Context, job *work.Job) (work.Earlier, error) {
	earlier, err := runner.Lookup(m.repo, job)
	if err != nil || !earlier.Usable || !job.Node.Kind.IsPhase() {
		return earlier, err
	}
	m.landings[job.Node.ID], err = m.history.OfPhase(ctx, earlier.Latest)
	if err != nil {
		return earlier, err
	}
	job.Landing, _ = m.landingOf(job.Node)
	if !job.Landing.Landed {
		return earlier, nil
	}
	// That is part of the job's input.
	return runner.Lookup(m.repo, job)
}
