package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// mostSides bounds the phases that a repair is told of.
const mostSides = 8

func (t *task) brief(ctx context.Context) (prompt.Brief, error) {
	job := t.job
	b := prompt.Brief{
		Plan: job.Plan.Name, Context: job.Plan.Context, Phase: job.Phase, Gates: job.gates(),
		Protect: job.Config.Protect, Earlier: t.work.Handoff, Orientation: t.orient(ctx),
	}
	var involved, others []prompt.Need
	for _, need := range job.Needs {
		rec, err := record.Load(t.repo, string(need.Record))
		if err != nil {
			return b, err
		}
		n := prompt.Need{ID: need.ID, Title: need.Title, Intent: clip(need.Intent)}
		if rec == nil {
			others = append(others, n)
			continue
		}
		n.Handoff = rec.Handoff
		if slices.ContainsFunc(rec.Changes, func(c git.Change) bool { return t.conflicted(c.Path) }) {
			involved = append(involved, n)
		} else {
			others = append(others, n)
		}
	}
	b.Needs = slices.Concat(involved, others)
	if !job.Node.Kind.IsPhase() {
		b.Needs = b.Needs[:min(len(b.Needs), mostSides)]
	}
	return b, nil
}

func (t *task) conflicted(path string) bool {
	return slices.ContainsFunc(t.work.Conflicts, func(c git.Conflict) bool { return c.Path == path })
}

// OrientRequest is what the orient command reads: the files to find rows for, or a row to expand.
type OrientRequest struct {
	Files  []string `json:"files,omitzero"`
	Expand string   `json:"expand,omitempty"`
}

// OrientReply is what the orient command prints.
type OrientReply struct {
	Rows []OrientRow `json:"rows,omitempty"`
	Row  *OrientRow  `json:"row,omitempty"`
}

// OrientRow is a piece of the project's knowledge. Only an expanded one has a Body.
type OrientRow struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Severity string `json:"severity"`
	Trigger  string `json:"trigger"`
	Body     string `json:"body,omitempty"`
}

func (r OrientRow) String() string {
	return fmt.Sprintf("[%s] %s: %s (%s)", r.Severity, r.ID, r.Title, r.Trigger)
}

// orient asks the project's orient command about the phase's files. Its failure never fails a phase.
func (t *task) orient(ctx context.Context) (rows []string) {
	config := t.job.Config
	if len(config.Orient.Argv) == 0 || !t.job.Node.Kind.IsPhase() {
		return nil
	}
	request, _ := json.Marshal(OrientRequest{Files: append([]string{}, t.job.Phase.Files.All()...)})
	var stdout boundedBuffer
	var reply OrientReply
	_, err := t.execute(ctx, invocation{
		what: "the orient command", command: config.Orient, timeout: config.Commands.Timeout, stdin: bytes.NewReader(request), stdout: &stdout,
	})
	if err == nil {
		err = json.Unmarshal(stdout.data, &reply)
	}
	if err != nil {
		t.note("going on without orientation: %v", err)
	}
	for _, row := range reply.Rows {
		rows = append(rows, row.String())
	}
	return rows
}
