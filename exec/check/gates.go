package check

import (
	"context"
	"errors"
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// gates runs the project's and the phase's gates, after setup.
type gates struct{}

func (gates) Key(job *work.Job, key *record.Key) {
	var lines []string
	for _, g := range job.Gates() {
		lines = append(lines, g.Dir, g.Command.String())
	}
	key.Add("gates", record.Digest(lines...))
	key.Add("setup", job.Setup())
	key.Add("security mode", string(job.Config.Security.Mode))
}

func (gates) Judge(ctx context.Context, s *Subject) error {
	s.Gates = nil
	due, err := dueGates(ctx, s)
	if err != nil || len(due) == 0 {
		return err
	}
	if s.Terms.Fresh {
		if err := s.StartAfresh(ctx); err != nil {
			return err
		}
	}
	if err := s.SetUp(ctx); err != nil {
		return err
	}
	s.StartStep(state.Gates)
	endTurn, err := s.Turns.await(ctx, s.Job.Config.GateJobs)
	if err != nil {
		return err
	}
	verdict := runSuite(ctx, s, due)
	endTurn()
	if verdict != nil && !work.IsRefusal(verdict) {
		return errors.Join(verdict, s.UndoCommands(context.WithoutCancel(ctx)))
	}
	edits, err := sweep(ctx, s)
	if err != nil {
		return err
	}
	if len(edits) > 0 {
		return errors.Join(verdict, &edited{changes: edits})
	}
	return verdict
}

// GatesAlone runs the gates on work that must stay as it is, so that their edits are refused.
func (s *Subject) GatesAlone(ctx context.Context) error {
	err := gates{}.Judge(ctx, s)
	edits, ok := errors.AsType[*edited](err)
	if !ok {
		return err
	}
	refusal := &work.Refusal{Why: edits.Error() + ", so they did not judge the commit as it is"}
	return errors.Join(err, refusal, s.UndoCommands(ctx))
}

func dueGates(ctx context.Context, s *Subject) ([]dag.Gate, error) {
	if !s.Terms.OnlyChangedWorkspaces {
		return s.Job.Gates(), nil
	}
	changes, err := s.Changes(ctx)
	untouched := func(g dag.Gate) bool {
		inWorkspace := func(c git.Change) bool { return dag.Match(g.Dir, c.Path) }
		return g.Dir != "" && g.Dir != "." && !slices.ContainsFunc(changes, inWorkspace)
	}
	return slices.DeleteFunc(s.Job.Gates(), untouched), err
}

// runSuite stops at the first gate that fails.
func runSuite(ctx context.Context, s *Subject, suite []dag.Gate) error {
	if err := s.Slot.Begin(pool.Testing); err != nil {
		return err
	}
	return s.AsCommit(func() error {
		for _, g := range suite {
			if err := runGate(ctx, s, g); err != nil {
				return err
			}
		}
		return nil
	})
}

func runGate(ctx context.Context, s *Subject, g dag.Gate) error {
	in := work.Invocation{What: "the gate", Command: g.Command, Dir: g.Dir, Timeout: g.Timeout}
	var stdout work.Captured
	if g.Output == dag.Diagnostics {
		in.Stdout = &stdout
	}
	began := time.Now()
	output, err := s.Execute(ctx, in)
	refusal, failed := errors.AsType[*work.Refusal](err)
	if err != nil && !failed {
		return err
	}
	if findings := prompt.Findings(stdout.Data); failed && findings != "" {
		refusal.Output = s.Masker.String(findings)
	}
	result := record.Gate{
		Command: s.Masker.String(g.Command.String()),
		Surface: g.Surface,
		Passed:  !failed,
		Took:    dag.Duration(time.Since(began).Round(time.Millisecond)),
		Output:  output,
	}
	s.Gates = append(s.Gates, result)
	s.Emit(state.GateFinished{Command: result.Command, Surface: g.Surface, Passed: result.Passed, Took: result.Took})
	return err
}

// sweep removes the new files that the gates have left, and returns their edits of tracked files.
func sweep(ctx context.Context, s *Subject) ([]git.Change, error) {
	edits, err := s.Slot.Sweep(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.Slot.RestoreSubmodules(ctx); err != nil {
		return nil, err
	}
	if len(edits) > 0 {
		return edits, nil
	}
	return nil, s.Slot.Saved(s.Tree)
}
