package runner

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

// Definition is what the node was asked to do. Work is reused for as long as it stays the same.
func (j *Job) Definition() record.Key {
	var k record.Key
	k.Add("plan", j.Plan.Name)
	k.Add("id", j.Node.ID)
	if p := j.Phase; j.Node.Kind.IsPhase() {
		k.Add("context", record.Digest(j.Plan.Context))
		k.Add("prompt", record.Digest(p.Prompt))
		k.Add("command", record.Digest(p.Run.String()))
		k.Add("files.create", set(p.Files.Create))
		k.Add("files.edit", set(p.Files.Edit))
		k.Add("files.optional", set(p.Files.Optional))
		k.Add("files.delete", set(p.Files.Delete))
		k.Add("inputs", j.Inputs)
	}
	if j.Node.Kind == state.AgentPhase {
		k.Add("model", j.Phase.Model)
		k.Add("effort", j.Phase.Effort)
	}
	for _, need := range slices.SortedFunc(slices.Values(j.Needs), func(a, b Need) int { return strings.Compare(a.ID, b.ID) }) {
		k.Add("the work of "+need.ID, need.WorkID)
	}
	return k
}

// set digests a list whose order means nothing.
func set(items []string) string {
	return record.Digest(slices.Compact(slices.Sorted(slices.Values(items)))...)
}

// Checks are what the node's work is held to. Work is gated again when they change.
func (j *Job) Checks() record.Key {
	var gates []string
	for _, g := range j.gates() {
		gates = append(gates, g.Dir, g.Command.String())
	}
	var k record.Key
	k.Add("gates", record.Digest(gates...))
	k.Add("setup", digestOf(j.Config.Commands.Setup))
	k.Add("protect", set(j.Config.Protect))
	k.Add("security mode", string(j.Config.Security.Mode))
	if j.Config.FileReconciliation == dag.Fail {
		k.Add("file reconciliation", string(dag.Fail))
	}
	return k
}

func digestOf(commands []dag.Command) string {
	var lines []string
	for _, c := range commands {
		lines = append(lines, c.String())
	}
	return record.Digest(lines...)
}

// Input is a digest of the trees that the node starts from.
func (j *Job) Input() string {
	if len(j.Parents) == 1 {
		return string(j.Parents[0].Tree)
	}
	// The base is where the sides of a join part, so it shapes their merge too.
	trees := []string{string(j.BaseTree)}
	for _, p := range j.Parents {
		trees = append(trees, string(p.Tree))
	}
	return record.Digest(trees...)
}

// RecordName names the node's record.
func (j *Job) RecordName() string { return record.Name(j.Plan.Name, j.Node.ID, j.Definition()) }

// CheckpointRef is where the node's unfinished work is saved.
func (j *Job) CheckpointRef() string { return record.CheckpointRef(j.Run, j.Node.ID, j.Definition()) }

// gates returns the gates that the node must pass.
func (j *Job) gates() []dag.Gate {
	project := slices.DeleteFunc(slices.Clone(j.Plan.Gates), func(g dag.Gate) bool {
		return g.Firing == dag.Terminal && j.Node.Kind != state.Final
	})
	return append(project, j.Phase.Gates...)
}

// message returns the message of the node's commit.
func (j *Job) message(merges bool) string {
	subject := cmp.Or(j.Phase.Commit.Subject, j.Phase.Title, j.Plan.Name+": "+j.Node.ID)
	switch {
	case merges && len(j.Needs) > 4:
		subject = fmt.Sprintf("Merge %d phases of %s", len(j.Needs), j.Plan.Name)
	case merges:
		var ids []string
		for _, need := range j.Needs {
			ids = append(ids, need.ID)
		}
		subject = "Merge " + strings.Join(ids, ", ")
	case !j.Node.Kind.IsPhase():
		subject = "Make the gates pass"
	}
	paragraphs := []string{strings.TrimSpace(subject)}
	if body := strings.TrimSpace(j.Phase.Commit.Body); body != "" {
		paragraphs = append(paragraphs, body)
	}
	trailers := fmt.Sprintf("%s: %s\n%s: %s\n", record.PlanTrailer, j.Plan.Name, record.PhaseTrailer, j.Node.ID)
	return strings.Join(append(paragraphs, trailers), "\n\n")
}
