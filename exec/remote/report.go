package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// errSuperseded stops an attempt whose ref has been moved or removed by someone else.
var errSuperseded = fault.New(fault.Interrupted, "the job has gone to another worker, or has been called off")

// reportSoFar is report for a job that goes on. What it cannot push goes with the next.
func (a *attempt) reportSoFar(ctx context.Context) {
	if err := a.report(ctx, nil); errors.Is(err, errSuperseded) {
		a.stop(err)
	}
	a.announce()
}

// report pushes all that is new, with the ending if there is one.
func (a *attempt) report(ctx context.Context, ending state.Event) error {
	a.reporting.Lock()
	defer a.reporting.Unlock()
	if err := a.settle(ctx); err != nil || a.ended {
		return err
	}
	a.live.Lock()
	e := &entry{Previous: a.tip, Events: a.events}
	a.live.Unlock()
	if err := a.addWork(ctx, e, ending); err != nil {
		return err
	}
	if err := a.addFiles(e); err != nil {
		return err
	}
	if len(e.cargo())+len(e.Pieces)+len(e.Events.Signals) == 0 && e.Ending == nil {
		return nil
	}
	if err := e.write(a.repo); err != nil {
		return err
	}
	if err := a.transport.push(ctx, git.Update{Ref: a.ref, To: e.id, From: a.tip, Checked: true}); err != nil {
		a.unsure = e
		if settleErr := a.settle(ctx); errors.Is(settleErr, errSuperseded) {
			return settleErr
		} else if a.tip != e.id {
			return err
		}
		return nil
	}
	return a.advance(e)
}

// settle finds out what became of a push that failed.
func (a *attempt) settle(ctx context.Context) error {
	e := a.unsure
	if e == nil {
		return nil
	}
	if err := a.repo.Update(git.Update{Ref: a.ref}); err != nil {
		return err
	}
	if err := a.transport.fetch(ctx, a.ref); err != nil {
		return err
	}
	tip, err := resolve(a.repo, a.ref)
	switch {
	case err != nil:
		return err
	case tip != e.id && tip != a.tip:
		return errSuperseded
	}
	if a.unsure = nil; tip == e.id {
		return a.advance(e)
	}
	return nil
}

// advance notes that the remote has e.
func (a *attempt) advance(e *entry) error {
	a.tip, a.ended = e.id, e.Ending != nil
	if e.Checkpoint != "" {
		a.checkpoint = e.Checkpoint
	}
	for _, p := range e.Pieces {
		if a.sent[p.Name] = p.Offset + p.Size; p.Name == work.SecurityName {
			blob, _ := a.repo.Read(string(p.Blob)) // if not, it is sent again
			a.security = blob.Data
		}
	}
	a.live.Lock()
	a.pushed, a.events.First, a.events.Signals = e.id, e.Events.end(), a.events.Signals[len(e.Events.Signals):]
	a.live.Unlock()
	return errors.Join(a.noteTip(), a.repo.Update(git.Update{Ref: a.ref, To: e.id}))
}

// addWork gives e the job's record, or else its checkpoint. Work that holds a
// secret stays on this machine, and fails the job if it is the last there will be.
func (a *attempt) addWork(ctx context.Context, e *entry, ending state.Event) (err error) {
	for _, sig := range e.Events.Signals {
		if saved, ok := sig.Event.(state.WorkSaved); ok {
			if id, _ := resolve(a.repo, saved.Ref); id != "" && a.transport.clear(ctx, a.masker, id) == nil {
				e.Saved = append(e.Saved, git.Ref{Name: saved.Ref, ID: id})
			}
		}
	}
	into := &e.Checkpoint
	work, err := resolve(a.repo, a.job.CheckpointRef())
	succeeded, finished := ending.(state.NodeSucceeded)
	if finished {
		into, work = &e.Record, git.ID(succeeded.Record)
	}
	if err == nil && work != "" && work != a.checkpoint {
		if err = a.transport.clear(ctx, a.masker, work); err == nil {
			*into = work
		}
	}
	switch {
	case err == nil:
		a.withheld = ""
	case !isRefusal(err):
		return err
	default:
		if a.withheld = cmp.Or(git.ID(succeeded.Commit), work); ending != nil {
			ending = state.NodeFailed{Error: fault.New(fault.Preflight, "%v; the work stays on the worker %s, under %s", err, a.Name, record.Saved+a.job.Run).
				Then("%s --force %s", a.job.Command, a.job.Node.ID)}
		}
	}
	if ending != nil {
		e.Ending = &state.Signal{Event: ending}
	}
	return nil
}

// addFiles gives e what the node's folder has gained.
func (a *attempt) addFiles(e *entry) error {
	files, err := sizes(a.dir)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(a.dir, name)
		offset, known := a.sent[name]
		unchanged := known && files[name] <= offset
		// This is the one file that is written anew.
		if name == work.SecurityName {
			text, _ := os.ReadFile(path)
			offset, files[name], unchanged = 0, int64(len(text)), bytes.Equal(text, a.security)
		}
		if unchanged {
			continue
		}
		pieces, err := cut(a.repo, path, offset, files[name])
		if err != nil {
			return err
		}
		e.Pieces = append(e.Pieces, pieces...)
	}
	return nil
}

// The queue's payloads hold at most mostEvents events, and mostText bytes of any text.
const (
	mostEvents = 16
	mostText   = 200
)

// announce tells the queue how far the job is. Output, and any event that quotes it, waits for a report.
func (a *attempt) announce() {
	a.live.Lock()
	defer a.live.Unlock()
	p := Progress{Report: a.pushed, Events: a.events}
	shown := slices.IndexFunc(p.Events.Signals, func(sig state.Signal) bool {
		gate, _ := sig.Event.(state.GateFinished)
		call, _ := sig.Event.(state.CallFinished)
		return call.Failure != nil || len(gate.Command) > mostText
	})
	if shown < 0 {
		shown = len(p.Events.Signals)
	}
	if p.Events.Signals = p.Events.Signals[:min(shown, mostEvents)]; p.Events.end() == a.events.end() {
		p.Call = a.call
	}
	a.news(p)
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), mostText)], "") }
