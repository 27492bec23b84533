package check

import (
	"context"
	"errors"
	"fmt"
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
		if len(g.Inputs) > 0 {
			lines = append(lines, work.DigestSet(g.Inputs))
		}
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
	verdict := setUpAndRun(ctx, s, due)
	if failed, ok := errors.AsType[*gateFailed](verdict); ok && s.deservesSecondTry(failed, verdict) {
		return tryAgainClean(ctx, s, due, failed)
	}
	return verdict
}

// gateFailed is the refusal of one gate.
type gateFailed struct {
	*work.Refusal
	gate dag.Gate
}

func (f *gateFailed) Unwrap() error { return f.Refusal }

// deservesSecondTry reports whether a failure is the first that would cost a fix, and may be none of the work's doing.
func (s *Subject) deservesSecondTry(failed *gateFailed, verdict error) bool {
	_, edits := errors.AsType[*edited](verdict)
	return s.Terms.SecondTry && !s.triedClean && s.Fixes == 0 && !edits && !failed.NoFix && !failed.TimedOut
}

// tryAgainClean runs the gates once more, without what other nodes and earlier setups have left in the worktree.
func tryAgainClean(ctx context.Context, s *Subject, due []dag.Gate, failed *gateFailed) error {
	s.triedClean = true
	s.Gates = nil
	s.Notef("running the gates once more, from a clean worktree")
	if err := s.Slot.Scrub(ctx); err != nil {
		return err
	}
	if err := setUpAndRun(ctx, s, due); err != nil {
		return err
	}
	const flaky = "the gate `%s` failed, and then passed from a clean worktree with no change"
	s.gateFlags = append(s.gateFlags, s.Masker.String(fmt.Sprintf(flaky, failed.gate.Command)))
	return nil
}

func setUpAndRun(ctx context.Context, s *Subject, due []dag.Gate) error {
	if err := s.SetUp(ctx); err != nil {
		return err
	}
	s.StartStep(state.Gates)
	limit, err := suitesAtOnce(ctx, s)
	if err != nil {
		return err
	}
	endTurn, err := s.Turns.await(ctx, limit)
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

// suitesAtOnce returns the config's limit. With none, suites that cannot meet on a port need not take turns.
func suitesAtOnce(ctx context.Context, s *Subject) (int, error) {
	if limit := s.Job.Config.GateJobs; limit > 0 {
		return limit, nil
	}
	apart, err := s.HasOwnPorts(ctx)
	if !apart {
		return 1, err
	}
	return max(1, s.Job.Config.Jobs), nil
}

// dueGates leaves out those that have nothing to do with the change.
func dueGates(ctx context.Context, s *Subject) ([]dag.Gate, error) {
	all := s.Job.Gates()
	hasInputs := func(g dag.Gate) bool { return len(g.Inputs) > 0 }
	var changes []git.Change
	var err error
	switch {
	case s.Terms.OnlyChangedWorkspaces:
		changes, err = s.Changes(ctx)
	case s.Terms.InputsSince != "" && slices.ContainsFunc(all, hasInputs):
		changes, err = s.Repo.Diff(ctx, s.Terms.InputsSince, s.Tree)
	default:
		return all, nil
	}
	touches := func(globs ...string) bool {
		return slices.ContainsFunc(changes, func(c git.Change) bool { return dag.MatchAny(globs, c.Path) })
	}
	return slices.DeleteFunc(all, func(g dag.Gate) bool {
		inWorkspace := g.Dir != "" && g.Dir != "." && s.Terms.OnlyChangedWorkspaces
		return inWorkspace && !touches(g.Dir) || hasInputs(g) && !touches(g.InputsFromRoot()...)
	}), err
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
	} else if failed {
		more, err := s.DescribeLongOutput()
		if err != nil {
			return err
		}
		refusal.Output += more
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
	if failed {
		return &gateFailed{Refusal: refusal, gate: g}
	}
	return nil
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
