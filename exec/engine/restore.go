package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
)

// restore makes each node's work the one that had passed at a time. A node that had none keeps what it has.
// The work that gives way stays in the history of its record, so a later time brings it back.
func (e *Engine) restore(ctx context.Context, spec *state.Spec, graph []state.Vertex, when time.Time) error {
	maker, err := newJobMaker(ctx, e.Runner.Machine, spec)
	if err != nil {
		return err
	}
	results := map[string]state.Result{}
	anyPassed := false
	var restored []string
	began := time.Now()
	for _, i := range state.Order(graph) {
		job := maker.job(graph[i], func(id string) state.Result { return results[id] })
		latest, err := record.Find(e.Repo, job.RecordName())
		if err != nil {
			return err
		}
		passed, err := e.workAt(latest, when)
		if err != nil {
			return err
		}
		if passed != nil {
			anyPassed = true
			if err := e.bringBack(job, passed, latest); err != nil {
				return err
			}
		}
		if passed != latest && passed != nil {
			restored = append(restored, job.Node.ID)
		}
		if used := cmp.Or(passed, latest); used != nil {
			results[job.Node.ID] = state.Result{WorkID: used.WorkID}
		}
	}
	if !anyPassed {
		const nothing = "no work of the plan as it is now had passed at %s, so there is none to restore"
		return fault.New(fault.Invalid, nothing, store.Stamp(when)).Then("phax records list")
	}
	if len(restored) > 0 {
		const back = "the earlier work of %s is back, with what was built on it; --restore %s undoes this"
		e.Notify(fmt.Sprintf(back, strings.Join(fault.FirstFew(restored), ", "), store.Stamp(began)))
	}
	return nil
}

// workAt returns the last record of the work that was the latest at a time, or nil.
// It is latest itself, or one of those that latest replaced.
func (e *Engine) workAt(latest *record.Record, when time.Time) (*record.Record, error) {
	history, err := latest.History(e.Repo)
	then := slices.IndexFunc(history, func(r *record.Record) bool { return !r.Time.After(when) })
	if then < 0 {
		return nil, err
	}
	// A command phase keeps its work id when it is forced.
	isSameWork := func(r *record.Record) bool {
		return r.WorkID == history[then].WorkID && r.Force == history[then].Force
	}
	return history[slices.IndexFunc(history, isSameWork)], err
}

// bringBack puts passed in the place of latest and of any unfinished work that was to replace it.
func (e *Engine) bringBack(job *work.Job, passed, latest *record.Record) error {
	unfinished, err := record.LoadCheckpoint(e.Repo, job.CheckpointRef())
	if err != nil {
		return err
	}
	if unfinished != nil && (unfinished.WorkID != passed.WorkID || unfinished.Force != passed.Force) {
		ref, err := record.SetAside(e.Repo, job.Run, unfinished.ID)
		if err != nil {
			return err
		}
		e.Notify("the unfinished work of " + job.Node.Label() + " is saved as " + ref)
		if err := e.Repo.Update(git.Update{Ref: job.CheckpointRef()}); err != nil {
			return err
		}
	}
	if passed == latest {
		return nil
	}
	restored := *passed
	restored.Run = job.Run
	if !e.passedHere(passed, latest) {
		// It came by sync. No job has these surroundings, so its gates still have to pass here.
		restored.Surroundings = "another machine"
	}
	return restored.Write(e.Repo, latest)
}

// passedHere reports whether passed is among the local records that latest replaced.
func (e *Engine) passedHere(passed, latest *record.Record) bool {
	r := latest
	for r != nil && r.Previous != "" && r.Previous != passed.ID {
		// A record that cannot be read proves nothing.
		r, _ = record.Load(e.Repo, string(r.Previous))
	}
	return latest.Trusted && r != nil && r.Previous == passed.ID
}
