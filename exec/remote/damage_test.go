package remote

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// rewriteLastEntry changes the newest entry of a ticket's ref on the remote, and returns its new id.
func (w *world) rewriteLastEntry(t Ticket, change func(*git.Repo, *entry)) git.ID {
	repo, transport := w.worker.repo, w.worker.transport
	noError(transport.fetch(w.Context(), t.Ref))
	old := must(resolve(repo, t.Ref))
	e := must(readEntry(repo, old))
	change(repo, e)
	noError(e.write(repo))
	noError(transport.push(w.Context(), git.Update{Ref: t.Ref, To: e.id, From: old, Checked: true}))
	return e.id
}

// damageLastReport has the next job done, with its last report changed before the coordinator hears of any.
func (w *world) damageLastReport(change func(*git.Repo, *entry)) {
	do := w.do
	w.do = func(ctx context.Context, t Ticket, _ func(Progress)) error {
		w.do = do
		noError(do(ctx, t, func(Progress) {}))
		w.rewriteLastEntry(t, change)
		return nil
	}
}

func TestADamagedReportIsNamedAndKept(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.damageLastReport(func(_ *git.Repo, e *entry) { e.Events.First = -1 })
	run := w.run()
	w.failed(run, fault.Damaged, "entry.json in commit "+git.ID(w.sh("git rev-parse "+savedRef)).Short())
	w.failed(run, fault.Damaged, "events.first")
	w.expect("git log --format= --name-only "+savedRef+" | grep -x a.txt | sort -u", "a.txt")
	w.finished(w.resume(state.RunResumed{}), 0.25)
}

func TestAWorkerRefusesADamagedJob(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.do = func(ctx context.Context, ticket Ticket, onProgress func(Progress)) error {
		ticket.Job = w.rewriteLastEntry(ticket, func(_ *git.Repo, e *entry) { e.Job.Phase.MaxFixAttempts = -1 })
		err := w.worker.Do(ctx, ticket, false, onProgress)
		if err == nil || !strings.Contains(err.Error(), "entry.json in commit "+ticket.Job.Short()) {
			t.Errorf("the worker ended with %v", err)
		}
		return err
	}
	w.failed(w.run(), fault.Damaged, "job.phase.maxFixAttempts")
	w.expect("test ! -e ../calls", "")
}

func TestAWorkerRefusesADamagedTicket(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
		t.Job = "main"
		return w.worker.Do(ctx, t, false, onProgress)
	}
	w.failed(w.run(), fault.Damaged, `the ticket "phax/demo/a/`)
	w.expect("test ! -e ../calls", "")
}

func TestDamagedProgressIsPassedOver(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
		refund := state.Signal{Event: state.CallFinished{Usage: providers.Usage{CostUSD: -1}}}
		onProgress(Progress{Events: Batch{Attempt: "other", Signals: []state.Signal{refund}}})
		return w.worker.Do(ctx, t, false, onProgress)
	}
	w.finished(w.run(), 0.25)
}

func TestADamagedSecurityReportIsLeftOut(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.damageLastReport(func(repo *git.Repo, e *entry) {
		blob := must(repo.WriteBlob(strings.NewReader(`{"version": 1, "mode": "damaged"}`)))
		e.Pieces = append(e.Pieces, piece{Name: work.SecurityName, Blob: blob})
	})
	w.finished(w.run(), 0.25)
	w.expect(inFolderOfA+"grep -o -e unsafe -e damaged security.json | sort -u", "unsafe")
}

func TestADamagedClaimIsNamedAndKept(t *testing.T) {
	dir := claims(filepath.Join(t.TempDir(), "remote"))
	c := &claim{Node: "a", Ticket: Ticket{Format: Format, Ref: jobRefs + "r/1", Job: git.ID(strings.Repeat("a", 40))}}
	noError(os.Mkdir(string(dir), 0o700))
	noError(dir.save(c))
	must(dir.load("a"))

	c.LogStart = -1
	noError(dir.save(c))
	_, err := dir.load("a")
	if err == nil {
		t.Fatal("the claim was accepted")
	}
	stop := fault.From(err)
	isNamed := strings.HasPrefix(stop.Message, dir.path("a")) && strings.Contains(stop.Detail, "logStart")
	if stop.Kind != fault.Damaged || !isNamed {
		t.Errorf("got %+v", *stop)
	}
	must(os.Stat(dir.path("a")))
}

// The config bounds jobs, but resume --jobs does not, and its value goes to the workers.
func TestAnyNumberOfJobsIsNoDamage(t *testing.T) {
	w := newWorld(t, "", onePhase)
	do := w.do
	w.do = func(context.Context, Ticket, func(Progress)) error { return fault.New(fault.Preflight, "not now") }
	w.failed(w.run(), fault.Preflight, "not now")
	w.do = do
	w.finished(w.resume(state.RunResumed{Jobs: 4000}), 0.25)
}
