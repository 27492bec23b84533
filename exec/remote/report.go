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
	if len(e.commits())+len(e.Pieces)+len(e.Events.Signals) == 0 && e.Ending == nil {
		return nil
	}
	if err := e.write(a.repo); err != nil {
		return err
	}
	if err := a.transport.push(ctx, git.Update{Ref: a.ref, To: e.id, From: a.tip, Checked: true}); err != nil {
		a.unsure = e
		if settleErr := a.settle(ctx); errors.Is(settleErr, errSuperseded) {
			return settleErr
		}
		if a.tip != e.id {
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
	a.unsure = nil
	if tip == e.id {
		return a.advance(e)
	}
	return nil
}

// advance notes that the remote has e.
func (a *attempt) advance(e *entry) error {
	a.tip = e.id
	a.ended = e.Ending != nil
	if e.Checkpoint != "" {
		a.checkpoint = e.Checkpoint
	}
	for _, p := range e.Pieces {
		a.sent[p.Name] = p.Offset + p.Size
		if p.Name == work.SecurityName {
			blob, _ := a.repo.Read(string(p.Blob)) // if not, it is sent again
			a.security = blob.Data
		}
	}
	a.live.Lock()
	a.pushed = e.id
	a.events.First = e.Events.end()
	a.events.Signals = a.events.Signals[len(e.Events.Signals):]
	a.live.Unlock()
	return errors.Join(a.noteTip(), a.repo.Update(git.Update{Ref: a.ref, To: e.id}))
}

// addWork gives e the job's record, or else its checkpoint. Work that holds a
// secret stays on this machine, and fails the job if it is the last there will be.
func (a *attempt) addWork(ctx context.Context, e *entry, ending state.Event) error {
	for _, sig := range e.Events.Signals {
		if saved, ok := sig.Event.(state.WorkSaved); ok {
			if id, _ := resolve(a.repo, saved.Ref); id != "" && a.transport.prepare(ctx, a.masker, id) == nil {
				e.Saved = append(e.Saved, git.Ref{Name: saved.Ref, ID: id})
			}
		}
	}
	latest, err := resolve(a.repo, a.job.CheckpointRef())
	succeeded, finished := ending.(state.NodeSucceeded)
	if finished {
		latest = git.ID(succeeded.Record)
	}
	isNew := latest != "" && latest != a.checkpoint
	if err == nil && isNew {
		err = a.transport.prepare(ctx, a.masker, latest)
	}
	switch {
	case err == nil:
		a.withheld = ""
		if isNew && finished {
			e.Record = latest
		} else if isNew {
			e.Checkpoint = latest
		}
	case isRefusal(err):
		a.withheld = cmp.Or(git.ID(succeeded.Commit), latest)
		if ending != nil {
			ending = a.failForWithheld(err)
		}
	default:
		return err
	}
	if ending != nil {
		e.Ending = &state.Signal{Event: ending}
	}
	return nil
}

func (a *attempt) failForWithheld(cause error) state.Event {
	stop := fault.New(fault.Preflight, "%v; the work stays on the worker %s, under %s",
		cause, a.Name, record.Saved+a.job.Run)
	stop.Detail = fault.From(cause).Detail
	return state.NodeFailed{Error: stop.Then("%s --force %s", a.job.Command, a.job.Node.ID)}
}

// addFiles gives e what the node's folder has gained.
func (a *attempt) addFiles(e *entry) error {
	sizes, err := sentSizes(a.dir)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		var pieces []piece
		offset, known := a.sent[name]
		switch {
		case name == work.SecurityName:
			pieces, err = a.securityPieces()
		case !known || sizes[name] > offset:
			pieces, err = storePieces(a.repo, filepath.Join(a.dir, name), offset, sizes[name])
		}
		if err != nil {
			return err
		}
		e.Pieces = append(e.Pieces, pieces...)
	}
	return nil
}

// securityPieces stores the security report if it has changed. The runner may replace
// that file at any moment, so it is read once, and sent whole.
func (a *attempt) securityPieces() ([]piece, error) {
	text, err := os.ReadFile(filepath.Join(a.dir, work.SecurityName))
	if err != nil || bytes.Equal(text, a.security) {
		return nil, err
	}
	blob, err := a.repo.WriteBlob(bytes.NewReader(text))
	return []piece{{Name: work.SecurityName, Size: int64(len(text)), Blob: blob}}, err
}

// The queue's payloads hold at most maxEvents events, and maxTextBytes bytes of any text.
const (
	maxEvents    = 16
	maxTextBytes = 200
)

// announce tells the queue how far the job is. Output, and any event that quotes it, waits for a report.
func (a *attempt) announce() {
	a.live.Lock()
	defer a.live.Unlock()
	p := Progress{Report: a.pushed, Events: a.events}
	shown := slices.IndexFunc(p.Events.Signals, func(sig state.Signal) bool {
		gate, _ := sig.Event.(state.GateFinished)
		call, _ := sig.Event.(state.CallFinished)
		return call.Failure != nil || len(gate.Command) > maxTextBytes
	})
	if shown < 0 {
		shown = len(p.Events.Signals)
	}
	p.Events.Signals = p.Events.Signals[:min(shown, maxEvents)]
	if p.Events.end() == a.events.end() {
		p.Call = a.call
	}
	a.onProgress(p)
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "") }
