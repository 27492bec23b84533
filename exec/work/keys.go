package work

import (
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Definition is what the node was asked to do. Work is reused for as long as it stays the same.
func (j *Job) Definition() record.Key {
	var k record.Key
	k.Add("plan", j.Plan.Name)
	k.Add("id", j.Node.ID)
	phase := &j.Phase
	if j.Node.Kind.IsPhase() {
		k.Add("context", record.Digest(j.Plan.Context))
		k.Add("prompt", record.Digest(phase.Prompt))
		k.Add("command", record.Digest(phase.Run.String()))
		k.Add("files.create", DigestSet(phase.Files.Create))
		k.Add("files.edit", DigestSet(phase.Files.Edit))
		k.Add("files.optional", DigestSet(phase.Files.Optional))
		k.Add("files.delete", DigestSet(phase.Files.Delete))
		k.Add("inputs", j.Inputs)
	}
	if j.Node.Kind == state.AgentPhase {
		k.Add("model", phase.Model)
		k.Add("effort", phase.Effort)
	}
	byID := func(a, b Need) int { return strings.Compare(a.ID, b.ID) }
	for _, need := range slices.SortedFunc(slices.Values(j.Needs), byID) {
		k.Add("the work of "+need.ID, need.WorkID)
	}
	return k
}

// DigestSet digests a list whose order means nothing.
func DigestSet(items []string) string {
	return record.Digest(slices.Compact(slices.Sorted(slices.Values(items)))...)
}

// Setup is a digest of the setup commands.
func (j *Job) Setup() string {
	var lines []string
	for _, c := range j.Config.Commands.Setup {
		lines = append(lines, c.String())
	}
	return record.Digest(lines...)
}

// Input is a digest of the trees that the node starts from.
func (j *Job) Input() string {
	// One tree may come of two histories, of which only one has taken the work.
	if j.Landing.Landed {
		return record.Digest(string(j.Parents[0].Tree), "landed")
	}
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
