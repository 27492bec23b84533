package runner

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// task is one job under way.
type task struct {
	*Runner
	job  *Job
	emit func(state.Event)
	// dir holds the node's log, prompts and transcripts.
	dir    string
	log    nodeLog
	copies []string
	masker *secret.Masker

	known Known
	slot  *pool.Slot
	// sandbox is the worktree's, once something has run. gated is the commit that it shows while gates run.
	sandbox *sandbox.Sandbox
	gated   git.ID
	// work is the progress so far, which save puts under a ref.
	work      *record.Checkpoint
	startTree git.ID
	// changes is the difference from startTree to changesTo.
	changes   []git.Change
	changesTo git.ID
	results   []record.Gate
	// spentUSD is what this task has taken from the job's allowance.
	spentUSD float64
	// securityNoted says that security.json is this task's.
	securityNoted bool
}

func (r *Runner) newTask(job *Job, emit func(state.Event)) *task {
	t := &task{Runner: r, job: job, emit: emit, dir: r.store.NodeDir(job.Run, job.Node.ID), masker: secret.Default()}
	plan := job.Plan
	plan.Phases = []dag.Phase{job.Phase}
	words := Assignments(plan, job.Config)
	if t.copies, _ = r.Copies(job.Config.Copy); len(t.copies)+len(words) > 0 {
		t.masker = r.Masker(t.copies, words...)
	}
	t.log = nodeLog{dir: t.dir, masker: t.masker}
	return t
}

// Masker returns a masker for the secrets in the environment, in the copied files and in any VAR=x words.
func (r *Runner) Masker(copies []string, words ...string) *secret.Masker {
	files := make([]string, len(copies))
	for i, p := range copies {
		files[i] = filepath.Join(r.repo.Root, p)
	}
	return secret.New(append(proc.Environ(), words...), files...)
}

func (t *task) run(ctx context.Context) (result state.Result, err error) {
	defer t.log.close()
	if t.known, err = Lookup(t.repo, t.job); err != nil {
		return result, err
	}
	if t.known.Exact != nil {
		reused, err := t.reuse(ctx, t.job, t.known)
		if err != nil {
			return result, err
		}
		return *reused, nil
	}
	// No worktree is taken for work that cannot begin.
	if t.job.Node.Kind == state.AgentPhase && !t.known.Usable && t.known.Unfinished == nil {
		if err := t.mayCall(ctx, 0); err != nil {
			return result, err
		}
	}
	if t.slot, err = t.pool.Acquire(ctx, pool.Owner{Run: t.job.Run, Node: t.job.Node.ID}, t.job.Parents[0].Tree); err != nil {
		return result, err
	}
	t.step(state.Checkout)
	for _, stage := range []func(context.Context) error{t.checkout, t.produce, t.verify} {
		if err := stage(ctx); err != nil {
			t.keep()
			return result, err
		}
	}
	result, err = t.finish(ctx)
	switch {
	case err != nil:
		t.keep()
	case t.job.Node.Kind == state.Final:
		// It goes on to become the review worktree.
		t.sandboxes.close(t.slot)
		t.slot.Park()
	default:
		err = t.slot.Release()
	}
	return result, err
}

// keep leaves the worktree for a person or a later try.
func (t *task) keep() {
	t.sandboxes.close(t.slot)
	t.slot.Keep()
}

func (t *task) step(s state.Step) { t.emit(state.StepStarted{Step: s, Worktree: t.slot.Path}) }

// produce brings the work to where it can be judged.
func (t *task) produce(ctx context.Context) error {
	if t.work.Call != nil {
		if err := t.converse(ctx, true); err != nil {
			return err
		}
	}
	if err := t.resolve(ctx); err != nil {
		return err
	}
	if t.work.Worked == "" {
		if err := t.doWork(ctx); err != nil {
			return err
		}
	}
	if err := t.refuseEmpty(ctx); err != nil {
		return err
	}
	return t.completeHandoff(ctx)
}

func (t *task) doWork(ctx context.Context) error {
	if err := t.setUp(ctx); err != nil {
		// With a checkpoint, resume picks up a person's fix.
		return errors.Join(asFault(err, fault.Other), t.save())
	}
	if t.job.Node.Kind == state.AgentPhase {
		return t.call(ctx, state.Work, "")
	}
	t.step(state.Work)
	if err := t.slot.Begin(pool.Testing); err != nil {
		return err
	}
	p := t.job.Phase
	if _, err := t.execute(ctx, invocation{what: "the command", command: p.Run, timeout: p.Timeout}); isRefusal(err) {
		// The command's half-done edits go under a ref, so that it next starts from
		// its input and a person's fix, and from nothing else.
		return errors.Join(asFault(err, fault.Agent), t.reset(ctx, t.work.Start, t.work.Tree), t.save())
	} else if err != nil {
		return err
	}
	if err := t.snapshot(ctx); err != nil {
		return err
	}
	t.work.Worked = t.work.Tree
	return t.save()
}

// refuseEmpty stops a phase whose work is new and changes nothing.
func (t *task) refuseEmpty(ctx context.Context) error {
	// A command that once made a change finds nothing to do when the base holds it.
	done := t.job.Node.Kind == state.CommandPhase && t.known.Latest != nil
	if !t.job.Node.Kind.IsPhase() || t.job.Phase.AllowEmpty || t.work.Outcome != state.Ran || t.work.Tree != t.startTree || done {
		return nil
	}
	// Edits in a submodule are a change, which the checks go on to refuse.
	if edits, err := t.slot.SubmoduleEdits(ctx); len(edits) > 0 || err != nil {
		return err
	}
	return fault.New(fault.NoChange, "nothing was changed; if that is right, set allowEmpty: true and run the plan again").
		Showing(t.withDenials(t.work.Handoff)).Then("%s --force %s", t.job.Command, t.job.Node.ID)
}

// completeHandoff asks once more for a handoff that lacks a heading or a deviation.
func (t *task) completeHandoff(ctx context.Context) error {
	if t.job.Node.Kind != state.AgentPhase || t.work.Asked {
		return nil
	}
	changes, err := t.diff(ctx)
	if err != nil {
		return err
	}
	missing, unnamed := prompt.MissingHeadings(t.work.Handoff), t.unnamed(guard.Reconcile(t.job.Phase.Files, changes))
	if len(missing)+len(unnamed) == 0 {
		t.work.Asked = true
		return nil
	}
	err = t.call(ctx, state.Handoff, prompt.AskHandoff(missing, unnamed))
	// The work stands without a better handoff, and is flagged.
	if stop, ok := errors.AsType[*fault.Error](err); ok && ctx.Err() == nil && (stop.Kind == fault.Agent || stop.Kind == fault.Limit) {
		t.work.Call, t.work.Asked = nil, true
		return t.save()
	}
	return err
}

func (t *task) unnamed(deviations []record.Deviation) []record.Deviation {
	return slices.DeleteFunc(slices.Clone(deviations), func(d record.Deviation) bool { return prompt.Names(t.work.Handoff, d.Path) })
}

// snapshot takes the worktree's content as the work.
func (t *task) snapshot(ctx context.Context) error {
	w := t.work
	snap, err := t.slot.Take(ctx, pool.Rules{Start: t.work.Start, Named: t.job.Phase.Files.All()})
	if err != nil {
		return err
	}
	w.Tree, w.Edited = snap.Tree, w.Edited || snap.Tree != w.Tree
	if len(w.LeftOut) == 0 {
		w.LeftOut = fault.FirstFew(snap.LeftOut)
	}
	return t.slot.Advance(w.Start)
}

// excuse notes that the changes since the tree before are a person's or a merge call's, and no fix's.
func (t *task) excuse(ctx context.Context, before git.ID, byPerson bool) error {
	changes, err := t.repo.Diff(ctx, before, t.work.Tree)
	for _, c := range changes {
		t.work.Excused = append(t.work.Excused, record.Excuse{Path: c.Path, ID: c.New, ByPerson: byPerson})
	}
	return err
}

// save puts the work under its ref.
func (t *task) save() error {
	if err := t.work.Save(t.repo, t.job.CheckpointRef()); err != nil {
		return err
	}
	return t.slot.Saved(t.work.Tree)
}

// diff returns the work's changes.
func (t *task) diff(ctx context.Context) (changes []git.Change, err error) {
	if t.changesTo != t.work.Tree {
		if changes, err = t.repo.Diff(ctx, t.startTree, t.work.Tree); err != nil {
			return nil, err
		}
		t.changes, t.changesTo = changes, t.work.Tree
	}
	return t.changes, nil
}

// environment returns the variables that tell a program where it is.
func (t *task) environment(step state.Step) []string {
	return []string{
		"PHAX_RUN=" + t.job.Run, "PHAX_PHASE=" + t.job.Node.For,
		"PHAX_SLOT=" + t.slot.Number(), "PHAX_STEP=" + string(step),
	}
}
