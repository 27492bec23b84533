package work

import (
	"slices"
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

	// Base is the commit that the run starts from.
	Base     git.ID `json:"base,omitempty"`
	BaseTree git.ID `json:"baseTree"`
	// Inputs is a digest of the phase's inputs as they are in the base commit.
	Inputs string `json:"inputs,omitempty"`
	// Surroundings is a digest of what the checks depend on outside the tree, such as copied files.
	// Its part before the dot is what setup depends on.
	Surroundings string `json:"surroundings,omitempty"`
	// Regate says that no earlier pass of the checks counts.
	Regate bool `json:"regate,omitempty"`
	// Landing says whether the base has taken the earlier work of this definition.
	Landing record.Landing `json:"landing,omitzero"`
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

func commitsOf(parents []Parent) []git.ID {
	commits := make([]git.ID, len(parents))
	for i, p := range parents {
		commits[i] = p.Commit
	}
	return commits
}
