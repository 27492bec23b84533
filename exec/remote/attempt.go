package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
)

const (
	// reportInterval is how far the coordinator's copy of a log or a transcript may lag.
	reportInterval = 10 * time.Second
	// lastReportTimeout is how long a job's last report, which holds its work, is tried for.
	lastReportTimeout = time.Minute
	// tipName is the file in a node's folder that names the entry which the folder and the refs follow on from.
	tipName = "tip"
)

// attempt is one worker's try at a job.
type attempt struct {
	*Worker
	job        *work.Job
	ref, dir   string
	masker     *secret.Masker
	onProgress func(Progress)
	stop       context.CancelCauseFunc

	// reporting orders reports, and guards what the remote has been sent.
	reporting  sync.Mutex
	tip        git.ID
	checkpoint git.ID
	// sent has the length of each file, and security the text of the one that is rewritten.
	sent     map[string]int64
	security []byte
	// unsure is a report whose push failed, and that may have arrived all the same.
	unsure *entry
	// withheld is work that holds a secret.
	withheld git.ID
	// ended says that the remote has the ending.
	ended bool

	// live guards all below. events are those that no report holds.
	live   sync.Mutex
	events Batch
	pushed git.ID
	call   state.CallProgressed
	// unsaved says that a call has finished since the last report.
	unsaved bool
}

func (w *Worker) newAttempt(ref string, chain []*entry, private []string, onProgress func(Progress)) (*attempt, error) {
	job := chain[0].Job
	copies, _ := w.runner.Copies(job.Config.Copy)
	a := &attempt{
		Worker:     w,
		job:        job,
		ref:        ref,
		dir:        w.store.NodeDir(job.Run, job.Node.ID),
		masker:     w.runner.Masker(copies, private...),
		onProgress: onProgress,
		sent:       map[string]int64{},
		events:     Batch{Attempt: rand.Text()[:8]},
	}
	var pieces []piece
	for _, e := range chain {
		a.tip = e.id
		a.checkpoint = cmp.Or(e.Checkpoint, a.checkpoint)
		pieces = append(pieces, e.Pieces...)
		for _, sig := range e.Events.Signals {
			if call, ok := sig.Event.(state.CallFinished); ok && job.AllowanceUSD != nil {
				*job.AllowanceUSD -= call.Usage.CostUSD
			}
		}
	}
	for _, p := range pieces {
		a.sent[p.Name] = p.Offset + p.Size
	}
	// If the last attempt was made here, what it left is ahead of what it reported.
	if tip, _ := os.ReadFile(filepath.Join(a.dir, tipName)); string(tip) == string(a.tip) {
		return a, nil
	}
	return a, a.unpack(chain[0], pieces)
}

// unpack makes the node's folder and refs what the job's entries say they are.
func (a *attempt) unpack(first *entry, pieces []piece) error {
	left, err := resolve(a.repo, a.job.CheckpointRef())
	if err == nil && left != "" && left != a.checkpoint {
		_, err = record.SetAside(a.repo, a.job.Run, left)
	}
	if err := errors.Join(err, os.RemoveAll(a.dir)); err != nil {
		return err
	}
	refsErr := a.setRefs(first.Record, first.Synced, a.checkpoint)
	if err := errors.Join(refsErr, writePieces(a.repo, a.dir, pieces, 0)); err != nil {
		return err
	}
	return a.noteTip()
}

func (a *attempt) setRefs(local, synced, checkpoint git.ID) error {
	name := a.job.RecordName()
	return a.repo.Update(
		git.Update{Ref: record.Local + name, To: local},
		git.Update{Ref: record.Synced + name, To: synced},
		git.Update{Ref: a.job.CheckpointRef(), To: checkpoint},
	)
}

func (a *attempt) noteTip() error {
	return os.WriteFile(filepath.Join(a.dir, tipName), []byte(a.tip), 0o600)
}

func (a *attempt) run(ctx context.Context, again bool) error {
	// A cancelled job's work must still be reported.
	sending := context.WithoutCancel(ctx)
	ctx, a.stop = context.WithCancelCause(ctx)
	defer a.stop(nil)
	a.logf("on the worker %s", a.Name)
	if _, missing := a.runner.Copies(a.job.Config.Copy); len(missing) > 0 {
		a.logf("warning: copy names what %s lacks: %s", a.Checkout(), strings.Join(missing, ", "))
	}
	// Moving the ref shuts out a worker that was given up for lost and is still at work.
	if again {
		if err := a.report(sending, nil); err != nil {
			return err
		}
	}
	ending := a.runAndReport(ctx, sending)
	_, succeeded := ending.(state.NodeSucceeded)
	_, failed := ending.(state.NodeFailed)
	// A job that was stopped gets no ending, so that another attempt can finish it.
	if ctx.Err() != nil && failed || ending == (state.NodeInterrupted{}) {
		ending = nil
	}
	reportEnding := func() error { return a.report(sending, a.reworded(ending)) }
	if err := retry(ctx, lastReportTimeout, reportEnding); err != nil {
		return err
	}
	if a.withheld != "" {
		if _, err := record.SetAside(a.repo, a.job.Run, a.withheld); err != nil {
			return err
		}
	}
	owner := pool.Owner{Run: a.job.Run, Node: a.job.Node.ID}
	// The coordinator has it all now, so what cannot be removed here only takes room.
	_ = errors.Join(os.RemoveAll(a.dir), a.setRefs("", "", ""), a.noteKept(sending, owner, !succeeded))
	if ending == nil {
		return fault.New(fault.Interrupted, "it was stopped")
	}
	return nil
}

// runAndReport has the runner do the job, and meanwhile reports on it at intervals.
func (a *attempt) runAndReport(ctx, sending context.Context) state.Event {
	var reporter conc.WaitGroup
	done := make(chan struct{})
	reporter.Go(func() {
		for ticks := time.Tick(reportInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				a.reportSoFar(sending)
			}
		}
	})
	ending := a.runner.Run(ctx, a.job, func(e state.Event) { a.emit(sending, e) })
	close(done)
	reporter.Wait()
	return ending
}

// reworded fits a failure's message to a reader on another machine.
func (a *attempt) reworded(ending state.Event) state.Event {
	failed, ok := ending.(state.NodeFailed)
	if !ok {
		return ending
	}
	stop := failed.Error.Elsewhere("the work is saved as " + a.job.CheckpointRef())
	if stop.Kind == fault.Preflight || stop.Kind == fault.Other {
		stop.Message = "worker " + a.Name + ": " + stop.Message
	}
	stop.Message = a.masker.String(stop.Message)
	stop.Detail = a.masker.String(stop.Detail)
	return state.NodeFailed{Error: stop}
}

// emit takes the runner's events. The runner waits while a paid call's work is pushed,
// so that no later loss of this machine has the call made again.
func (a *attempt) emit(ctx context.Context, event state.Event) {
	a.live.Lock()
	push := false
	switch e := event.(type) {
	case state.CallProgressed:
		a.call.Activity = cmp.Or(clip(a.masker.String(e.Activity)), a.call.Activity)
		a.call.CostUSD = cmp.Or(e.CostUSD, a.call.CostUSD)
		event = nil
	case state.CallFinished:
		// Its work is saved by the time the next step begins.
		a.unsaved = true
		push = e.Failure != nil
	case state.CallStarted:
		push = a.unsaved
		a.unsaved = false
	case state.StepStarted:
		// The last report follows the commit at once.
		push = a.unsaved && e.Step != state.Commit
		a.unsaved = false
		// The worktree is of no use on another machine.
		event = state.StepStarted{Step: e.Step}
	}
	if event != nil {
		a.events.Signals = append(a.events.Signals, state.Signal{Event: event})
		a.call = state.CallProgressed{}
	}
	a.live.Unlock()
	if push {
		a.reportSoFar(ctx)
	}
	a.announce()
}

// logf adds a line to the node's log, which is not worth failing a job for.
func (a *attempt) logf(format string, args ...any) {
	path := filepath.Join(a.dir, store.LogName)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = fmt.Fprintln(file, heading.Remark(format, args...))
		_ = file.Close()
	}
}
