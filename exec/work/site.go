package work

import (
	"context"
	"fmt"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
)

// Site is where a job is done: a worktree, its sandbox, and the folder that holds the node's log.
type Site struct {
	Machine *Machine
	Repo    *git.Repo
	Job     *Job
	// Emit reports progress.
	Emit func(state.Event)
	// Dir holds the node's log, prompts and transcripts.
	Dir    string
	Masker *secret.Masker
	// Slot is the worktree, once there is one.
	Slot *pool.Slot

	log nodeLog
	// lastOutput is where the log has the output of the last command.
	lastOutput section
	copies     []string
	// sandbox is the worktree's, once something has run.
	sandbox *sandbox.Sandbox
	// shown is the commit that the sandbox has as HEAD in place of the worktree's, if any.
	shown git.ID
	// securityNoted says that security.json was written at this site.
	securityNoted bool
}

func (m *Machine) newSite(job *Job, emit func(state.Event)) *Site {
	s := &Site{
		Machine: m,
		Repo:    m.Repo,
		Job:     job,
		Emit:    emit,
		Dir:     m.Store.NodeDir(job.Run, job.Node.ID),
		Masker:  secret.Default(),
	}
	plan := job.Plan
	plan.Phases = []dag.Phase{job.Phase}
	words := Assignments(plan, job.Config)
	s.copies, _ = m.Copies(job.Config.Copy)
	if len(s.copies)+len(words) > 0 {
		s.Masker = m.Masker(s.copies, words...)
	}
	s.log = nodeLog{dir: s.Dir}
	return s
}

// Acquire takes a worktree from the pool. The caller ends with Keep, Park or Release.
func (s *Site) Acquire(ctx context.Context) (err error) {
	owner := pool.Owner{Run: s.Job.Run, Node: s.Job.Node.ID}
	s.Slot, err = s.Machine.pool.Acquire(ctx, owner, s.Job.Parents[0].Tree)
	if err != nil {
		return err
	}
	if err := s.Machine.pool.Trim(ctx, s.Slot); err != nil {
		s.Notef("cannot remove a spare worktree: %v", err)
	}
	return nil
}

// Keep leaves the worktree for a person or a later try.
func (s *Site) Keep() {
	s.CloseSandbox()
	s.Slot.Keep()
}

// Park leaves the worktree for the run's own further use.
func (s *Site) Park() {
	s.CloseSandbox()
	s.Slot.Park()
}

// Release frees the worktree, whose sandbox stays open for the next node.
func (s *Site) Release() error { return s.Slot.Release() }

// Close closes the log.
func (s *Site) Close() { s.log.close() }

// StartStep says what the node does next.
func (s *Site) StartStep(step state.Step) {
	s.Emit(state.StepStarted{Step: step, Worktree: s.Slot.Path})
}

// Log adds a line to the log. A line that cannot be written is not worth failing a node for.
func (s *Site) Log(line string) {
	_, _ = fmt.Fprintln(&s.log, s.Masker.String(line))
}

// Notef tells the log, and anyone watching, of something that the node goes on after.
func (s *Site) Notef(format string, args ...any) {
	s.Log(heading.Remark(format, args...))
	s.Emit(state.CallProgressed{Activity: fmt.Sprintf(format, args...)})
}

// Environment returns the variables that tell a program where it is.
func (s *Site) Environment(step state.Step) []string {
	return []string{
		"PHAX_RUN=" + s.Job.Run,
		"PHAX_PHASE=" + s.Job.Node.For,
		"PHAX_SLOT=" + s.Slot.Number(),
		"PHAX_STEP=" + string(step),
	}
}

// Reset makes the worktree hold tree on top of the commit head. Unsaved work goes under refs first.
func (s *Site) Reset(ctx context.Context, head, tree git.ID) error {
	saved, err := s.Slot.Reset(ctx, pool.Content{
		Definition: s.Job.Definition().Sum(),
		Head:       head,
		Tree:       tree,
		Copy:       s.copies,
		Named:      s.Job.Phase.Files.All(),
	})
	for _, ref := range saved {
		s.Emit(state.WorkSaved{Ref: ref})
	}
	return err
}
