package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// Job is one node of a run, with all that a runner on any machine needs besides the repository.
type Job struct {
	Run string `json:"run"`
	// Command is the command line that compiles the plan again, for messages.
	Command string       `json:"command"`
	Node    state.Vertex `json:"node"`
	// Plan has no phases. Phase is the node's, or holds the defaults for a repair.
	Plan   dag.Plan   `json:"plan"`
	Phase  dag.Phase  `json:"phase"`
	Config dag.Config `json:"config"`

	BaseTree git.ID `json:"baseTree"`
	// Inputs is a digest of the phase's inputs as they are in the base commit.
	Inputs string `json:"inputs,omitempty"`
	// Parents are the commits to start from, in the order of their merge.
	Parents []Parent `json:"parents"`
	// Needs are the finished phases that the node builds on.
	Needs []Need `json:"needs,omitempty"`

	// Route makes the agent calls, and Escalation, if set, the last fix.
	Route      *providers.Route `json:"route,omitempty"`
	Escalation *providers.Route `json:"escalation,omitempty"`
	// NoAgent says why no call can be made. LimitedUntil says that none can be yet.
	NoAgent      *fault.Error `json:"noAgent,omitempty"`
	LimitedUntil time.Time    `json:"limitedUntil,omitzero"`
	// AllowanceUSD is what is left of the run's budget, if it has one.
	AllowanceUSD *float64 `json:"allowanceUSD,omitempty"`
}

// Parent is the commit of the base, a phase or a join.
type Parent struct {
	ID     string `json:"id"`
	Commit git.ID `json:"commit"`
	Tree   git.ID `json:"tree"`
}

// Need is a finished phase. Its handoff is in its record.
type Need struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// Intent is the phase's prompt or command. Only repairs are given it.
	Intent string `json:"intent,omitempty"`
	WorkID string `json:"workId"`
	Record git.ID `json:"record"`
}

// Gates returns the gates that the node must pass.
func (j *Job) Gates() []dag.Gate {
	project := slices.DeleteFunc(slices.Clone(j.Plan.Gates), func(g dag.Gate) bool {
		return g.Firing == dag.Terminal && j.Node.Kind != state.ResultKind
	})
	return append(project, j.Phase.Gates...)
}

// mostNamedInSubject bounds the phases that the subject of a merge commit lists.
const mostNamedInSubject = 4

// commitOn returns the node's commit of tree on the given parents.
func (j *Job) commitOn(parents []Parent, tree git.ID) git.Commit {
	paragraphs := []string{strings.TrimSpace(j.subject(len(parents) > 1))}
	if body := strings.TrimSpace(j.Phase.Commit.Body); body != "" {
		paragraphs = append(paragraphs, body)
	}
	trailers := fmt.Sprintf("%s: %s\n%s: %s\n", record.PlanTrailer, j.Plan.Name, record.PhaseTrailer, j.Node.ID)
	paragraphs = append(paragraphs, trailers)
	return git.Commit{Tree: tree, Parents: commitsOf(parents), Message: strings.Join(paragraphs, "\n\n")}
}

func (j *Job) subject(merges bool) string {
	switch {
	case merges && len(j.Needs) > mostNamedInSubject:
		return fmt.Sprintf("Merge %d phases of %s", len(j.Needs), j.Plan.Name)
	case merges:
		var ids []string
		for _, need := range j.Needs {
			ids = append(ids, need.ID)
		}
		return "Merge " + strings.Join(ids, ", ")
	case j.Node.Kind.IsPhase():
		return cmp.Or(j.Phase.Commit.Subject, j.Phase.Title, j.Plan.Name+": "+j.Node.ID)
	}
	return "Make the gates pass"
}

func commitsOf(parents []Parent) []git.ID {
	commits := make([]git.ID, len(parents))
	for i, p := range parents {
		commits[i] = p.Commit
	}
	return commits
}
