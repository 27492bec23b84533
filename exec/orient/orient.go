// Package orient asks a project's orient command what it knows about files.
package orient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/work"
)

// Request is what the orient command reads: the files to find rows for, or a row to expand.
type Request struct {
	Files  []string `json:"files,omitzero"`
	Expand string   `json:"expand,omitempty"`
}

// Reply is what the orient command prints.
type Reply struct {
	Rows []Row `json:"rows,omitempty"`
	Row  *Row  `json:"row,omitempty"`
}

// Row is a piece of the project's knowledge. Only an expanded one has a Body.
type Row struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Severity string `json:"severity"`
	Trigger  string `json:"trigger"`
	Body     string `json:"body,omitempty"`
}

func (r Row) String() string {
	return fmt.Sprintf("[%s] %s: %s (%s)", r.Severity, r.ID, r.Title, r.Trigger)
}

func (r Request) reader() io.Reader {
	text, _ := json.Marshal(r)
	return bytes.NewReader(text)
}

// ForPhase returns the rows on a phase's files, for its brief. A failure never fails the phase.
func ForPhase(ctx context.Context, w *work.Work) (rows []string) {
	config := &w.Job.Config
	if len(config.Orient.Argv) == 0 {
		return nil
	}
	// The command is told of no files by an empty list, not by a missing one.
	request := Request{Files: append([]string{}, w.Job.Phase.Files.All()...)}
	var stdout work.Captured
	_, err := w.Execute(ctx, work.Invocation{
		What:    "the orient command",
		Command: config.Orient,
		Timeout: config.Commands.Timeout,
		Stdin:   request.reader(),
		Stdout:  &stdout,
	})
	var reply Reply
	if err == nil {
		err = json.Unmarshal(stdout.Data, &reply)
	}
	if err != nil {
		w.Notef("going on without orientation: %v", err)
	}
	for _, row := range reply.Rows {
		rows = append(rows, row.String())
	}
	return rows
}

// Ask puts a person's request to the command. It runs confined in the user's checkout, which it can read and not write.
func Ask(ctx context.Context, m *work.Machine, config dag.Config, request Request) (Reply, error) {
	policy := m.Policy(config)
	policy.Worktree = m.Repo.Root
	confined, err := sandbox.OpenAtHead(ctx, policy)
	if err != nil {
		return Reply{}, err
	}
	defer confined.Close()
	var stdout work.Captured
	var stderr proc.Excerpt
	exit, err := confined.Run(ctx, proc.Spec{
		Argv:    config.Orient.Argv,
		Env:     config.Orient.Env,
		Stdin:   request.reader(),
		Stdout:  &stdout,
		Stderr:  &stderr,
		Timeout: time.Duration(config.Commands.Timeout),
	})
	failed := func(how string) (Reply, error) {
		copies, _ := m.Copies(config.Copy)
		masker := m.Masker(copies, config.Orient.Env...)
		command := masker.String(config.Orient.String())
		return Reply{}, fault.New(fault.Other, "the orient command `%s` %s", command, how).
			Showing(masker.String(stderr.String())).
			Then("phax config, which says where orient.command is set")
	}
	switch {
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case err != nil:
		return failed("could not start: " + err.Error())
	case exit.Reason == proc.TimedOut:
		return failed(fmt.Sprintf("did not finish in %s", config.Commands.Timeout))
	case exit.Code != 0:
		return failed(fmt.Sprintf("failed with exit code %d", exit.Code))
	}
	var reply Reply
	if err := json.Unmarshal(stdout.Data, &reply); err != nil {
		return failed("did not answer with JSON rows: " + err.Error())
	}
	return reply, nil
}
