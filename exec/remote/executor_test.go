package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

const (
	onePhase = `phases: a: prompt: "The private prompt."` + "\n"
	// inGate is a gate that marks its start, and waits while a file is there.
	inGate = `gateProfiles: default: [{command: ["sh", "-c", ` +
		`"echo gating; d=%s; touch $d/gating; while [ -e $d/hold ]; do sleep 0.05; done"]}]`
	// inFolderOfA goes to the coordinator's folder of phase a.
	inFolderOfA = "cd ../home/repos/*/runs/demo/phases/a; "
	savedRef    = "$(git for-each-ref --format='%(refname)' refs/phax/saved)"
	// token is in two parts, so that this file holds none.
	token = "ghp_" + "Zq8Kv3Lm9Xw2Rt7Yb4Nc6Hd1Jf5Gs0Ap3UeW"
)

func (w *world) holdGate() {
	w.write("hold", "")
	w.sh("echo '" + fmt.Sprintf(inGate, w.dir) + "' >>phax.cue")
}

func (w *world) await(name string) {
	for w.Context().Err() == nil {
		if _, err := os.Stat(w.path(name)); err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestResultsComeBackAndReplayElsewhere(t *testing.T) {
	const config = `copy: [".env"], gateProfiles: default: [{command: ["cat", ".env"]}]`
	w := newWorld(t, config, onePhase+`phases: b: {needs: ["a"], prompt: "More."}`)
	w.sh("echo .env >.gitignore; git add -A; git commit -qm ignore")
	w.sh("echo mine >.env; echo theirs >" + w.worker.Checkout() + "/.env")
	var mu sync.Mutex
	var payloads []byte
	w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
		return w.worker.Do(ctx, t, false, func(p Progress) {
			mu.Lock()
			defer mu.Unlock()
			payloads = append(append(payloads, must(json.Marshal(t))...), must(json.Marshal(p))...)
			onProgress(p)
		})
	}
	w.finished(w.run(), 0.5)
	text := string(payloads)
	leaks := strings.Contains(text, "private") || strings.Contains(text, "theirs") || strings.Contains(text, w.dir)
	if leaks || !strings.Contains(text, "CallFinished") {
		t.Errorf("the queue was given %s", text)
	}
	w.expect(inFolderOfA+"ls; grep -c private 001-work.prompt.md; grep -x -e mine -e theirs log.txt",
		"001-work.jsonl 001-work.prompt.md log.txt security.json status.json 1 theirs")
	w.expect("git log --format=%an%cn phax/demo | sort -u", "TestTest")

	w.worker = w.newWorker("two")
	w.sh("echo new >new.txt; git add -A; git commit -qm new; echo others >" + w.worker.Checkout() + "/.env")
	run := w.run()
	w.finished(run, 0)
	if outcome := run.Node("b").Result.Outcome; outcome != state.Replayed {
		t.Errorf("b was %s", outcome)
	}
	w.expect("cat ../calls; git show phax/demo:new.txt phax/demo:a.txt phax/demo:b.txt", "a.work b.work new a b")
	w.expect("grep -x -e theirs -e others ../home/repos/*/runs/demo/phases/a/log.txt", "theirs others")
}

func TestFailedWorkGoesOnOnAnotherWorker(t *testing.T) {
	w := newWorld(t, `gateProfiles: default: [{command: ["test", "-e", "fixed.txt"]}]`, onePhase)
	w.failed(w.run(), fault.Gates, "changed nothing; the work is saved as refs/phax/work/demo/a/")
	w.worker = w.newWorker("two")
	w.write("agent.sh", "touch fixed.txt")
	w.finished(w.resume(state.RunResumed{}), 0.75)
	w.expect("cat ../calls", "a.work a.fix a.fix")
	const prompts = "001-work.prompt.md 002-fix.prompt.md 003-fix.prompt.md"
	w.expect(inFolderOfA+"find *.md -size +0", prompts)
	const recordOfA = "$(git for-each-ref --format='%(refname)' refs/phax/records/demo/a)"
	w.expect("git ls-tree -l "+recordOfA+" | awk '$4 > 0 {print $5}'", prompts+" record.json")
}

func TestAQuestionIsAnsweredOnAnotherWorker(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.write("agent.sh", `reply='## Decision needed\nWhich port?'; echo early >early.txt`)
	if n := w.run().Node("a"); n.State != state.AwaitingAnswer || n.Question.Text != "Which port?" {
		t.Fatalf("a is %s, with %+v", n.State, n.Question)
	}
	e, _ := w.engine()
	journal := must(e.Store.Open("demo"))
	must(journal.Dispatch(state.Signal{Node: "a", Event: state.Answered{Text: "Port 80."}}))
	journal.Close()
	e.Close()
	w.worker = w.newWorker("two")
	w.write("agent.sh", "")
	w.finished(w.resume(state.RunResumed{}), 0.5)
	w.expect("git show phax/demo:early.txt", "early")
	w.expect(inFolderOfA+"grep -c 'Port 80' 002-work.prompt.md", "1")
}

func TestALostWorkerIsShutOut(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.holdGate()
	other := w.newWorker("two")
	var lostErr error
	w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
		var attempts sync.WaitGroup
		attempts.Go(func() { lostErr = w.worker.Do(ctx, t, false, onProgress) })
		w.await("gating")
		noError(os.Remove(w.path("gating")))
		attempts.Go(func() {
			w.await("gating")
			noError(os.Remove(w.path("hold")))
		})
		defer attempts.Wait()
		return other.Do(ctx, t, true, onProgress)
	}
	w.finished(w.run(), 0.25)
	if !errors.Is(lostErr, errSuperseded) {
		t.Errorf("the lost worker ended with %v", lostErr)
	}
	w.expect("cat ../calls; grep -c gating ../home/repos/*/runs/demo/phases/a/log.txt", "a.work 2")
}

// loseContact has a run stop with its job still out, and then lets that job finish.
func (w *world) loseContact() {
	w.holdGate()
	do, done := w.do, make(chan error)
	w.do = func(_ context.Context, t Ticket, _ func(Progress)) error {
		go func() { done <- do(w.Context(), t, func(Progress) {}) }()
		w.await("gating")
		return errNoContact
	}
	w.failed(w.run(), fault.Preflight, "no contact")
	noError(errors.Join(os.Remove(w.path("hold")), <-done))
	w.do = do
}

func TestAJobThatIsOutIsPickedUp(t *testing.T) {
	for _, kind := range []dag.ExecutorKind{dag.Temporal, dag.Local} {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorld(t, "", onePhase)
			w.loseContact()
			w.do = func(context.Context, Ticket, func(Progress)) error { return errors.New("the job was sent again") }
			w.finished(w.resume(state.RunResumed{Executor: kind}), 0.25)
			w.expect("cat ../calls; git show phax/demo:a.txt", "a.work a")
		})
	}
}

func TestAJobThatIsNoLongerWantedIsKept(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.loseContact()
	w.sh(`sed -i.old s/private/new/ plan.cue; rm plan.cue.old`)
	w.finished(w.run(), 0.25)
	w.expect("cat ../calls; git for-each-ref refs/phax/records/demo/a | wc -l", "a.work a.work 2")
}

func TestACostThatMissedTheJournalIsCountedAgain(t *testing.T) {
	at := time.Now()
	begun := state.Signal{Time: at.Add(-time.Minute)}
	call := state.Signal{Time: at.Add(time.Second), Node: "a", Event: state.CallFinished{}}
	earlier, others := call, call
	earlier.Time = at.Add(-time.Second)
	others.Node = "b"
	for i, c := range []struct {
		journal []state.Signal
		want    int
	}{{[]state.Signal{begun, call}, 3}, {[]state.Signal{begun, earlier, others}, 2}, {[]state.Signal{others}, 3}} {
		claim := claim{Node: "a", Counted: map[string]int{"x": 3}, Last: lastCounted{"x", at}}
		claim.reconcile(c.journal)
		if claim.Counted["x"] != c.want {
			t.Errorf("journal %d: %d events are counted, want %d", i, claim.Counted["x"], c.want)
		}
	}
}

func TestBudget(t *testing.T) {
	w := newWorld(t, "", onePhase+`phases: b: {needs: ["a"], prompt: "More."}`)
	w.budgetUSD = 0.2
	if err := w.run().Node("b").Error; err == nil || err.Kind != fault.Limit {
		t.Fatalf("b ended with %v", err)
	}
	w.finished(w.resume(state.RunResumed{BudgetUSD: 1}), 0.5)
	w.expect("cat ../calls", "a.work b.work")
}

func TestASpentBudgetTakesBackQueuedJobs(t *testing.T) {
	w := newWorld(t, "", onePhase+`phases: b: prompt: "More."`)
	w.budgetUSD = 0.2
	queued := make(chan struct{})
	w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
		if strings.HasPrefix(t.ID, "phax/demo/b/") {
			close(queued)
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(20 * time.Second):
			}
		}
		<-queued
		return w.worker.Do(ctx, t, false, onProgress)
	}
	if err := w.run().Node("b").Error; err == nil || err.Kind != fault.Limit {
		t.Errorf("b ended with %v", err)
	}
	w.expect("cat ../calls", "a.work")
}

func TestASecretStopsEveryPush(t *testing.T) {
	for name, script := range map[string]string{
		"in the work":   `echo "echo $0 >key.txt" >../agent.sh`,
		"in the base":   `echo $0 >key.txt; git add -A; git commit -qm key`,
		"in the prompt": `echo "context: \"$0\"" >>plan.cue`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "", onePhase)
			w.sh(strings.ReplaceAll(script, "$0", token))
			w.failed(w.run(), fault.Preflight, "holds a secret")
			w.expect("git -C ../origin.git cat-file --batch-all-objects --batch | grep -ac "+token+" || true", "0")
			if name == "in the work" {
				w.expect("cd "+w.worker.Checkout()+"; git show "+savedRef+":key.txt", token)
			}
		})
	}
}

func TestARemoteThatRefusesJobs(t *testing.T) {
	w := newWorld(t, "", onePhase)
	w.write("origin.git/hooks/pre-receive", "#!/bin/sh\nread old new ref\ncase $new in *[!0]*) exit 1; esac\n")
	w.failed(w.run(), fault.Other, "cannot push to the remote origin")
	w.sh("rm ../origin.git/hooks/pre-receive")
	w.finished(w.resume(state.RunResumed{}), 0.25)
}

func TestLargeFilesTravel(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	w := newWorld(t, "", `phases: a: run: ["sh", "-c", "cat in.bin in.bin >out.bin"]`)
	w.sh("git lfs track '*.bin'; echo large >in.bin; git add -A; git commit -qm large")
	run := w.run()
	w.finished(run, 0)
	w.expect("git show phax/demo:out.bin | grep -c sha256", "1")
	w.expect("cat "+filepath.Join(run.Worktree, "out.bin"), "large large")
}

func TestAWorkerRefusesWhatIsNotItsOwn(t *testing.T) {
	w := newWorld(t, "", onePhase)
	for text, change := range map[string]func(*Ticket){
		"has format version 1, and this run needs 2": func(t *Ticket) { t.Format++ },
		"where the job is not":                       func(t *Ticket) { t.Ref += "-other" },
		"is not the ref of a job":                    func(t *Ticket) { t.Ref = "refs/heads/main" },
	} {
		w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
			change(&t)
			return w.worker.Do(ctx, t, false, onProgress)
		}
		w.failed(w.run(), fault.Preflight, text)
	}
	w.expect("test ! -e ../calls; git ls-remote origin 'refs/phax/*'", "")
}
