//go:build temporal

package main

import (
	"log/slog"
	"os"
	"strings"
	"syscall"
	"testing"

	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"phax.dev/phax/exec/remote"
)

func TestTemporalRun(t *testing.T) {
	f := fullFleet(t)
	release := f.hold("b.call")
	run := f.phax("run", "plan.cue")
	f.await("the log of a call under way", func() bool {
		return strings.Contains(f.ofRun("phases/b/log.txt"), "b.txt")
	})
	release()
	run.ends(0)
	if strings.Contains(f.read("marks/calls"), "user") || strings.Contains(f.read("marks/env.a"), "TEMPORAL_") {
		t.Errorf("an agent ran on the coordinator, or saw the worker's connection:\n%s", f.read("marks/calls"))
	}
	for script, want := range map[string]string{
		"phax logs demo a": "gating",
		"phax trace $HOME/.phax/repos/*/runs/demo/phases/a/001-work.jsonl --summary --json": `"toolCalls": 1`,
		"cat $HOME/.phax/repos/*/runs/demo/phases/a/security.json":                          `"secure"`,
		"git log --format=%an phax/demo | sort -u | tr '\\n' ,":                             "Test,",
	} {
		if got := f.sh(script); !strings.Contains(got, want) {
			t.Errorf("%s:\n%s\nwant %s", script, got, want)
		}
	}
	if found := f.sh("cat ../temporal.db* | grep -ac 'private prompt' || true"); found != "0" {
		t.Error("Temporal holds a prompt")
	}
	if found := f.sh("cat ../temporal.db* | grep -ac refs/phax/jobs || true"); found == "0" {
		t.Error("Temporal's file does not show payloads, so the search for a prompt proves nothing")
	}
	// What the workers did is cached, so no server is needed.
	f.server.kill()
	f.phax("run", "plan.cue").ends(0)
	f.finished(0, "a", "b", "d")
}

func TestTemporalWorkerKilledInItsGates(t *testing.T) {
	f := fullFleet(t)
	release := f.hold("b.gate")
	run := f.phax("run", "plan.cue")
	f.awaitGate("b")
	f.workers[f.workerOf("b")].kill()
	release()
	run.ends(0)
	f.finished(0.75, "a", "b", "d")
}

func TestTemporalWorkerKilledOrStoppedInACall(t *testing.T) {
	f := fullFleet(t)
	releaseB, releaseD := f.hold("b.call"), f.hold("d.call")
	run := f.phax("run", "plan.cue")
	lost := f.workerOf("b")
	f.workers[lost].kill()
	f.await("b on the other worker", func() bool { return f.workerOf("b") != lost })
	releaseB()

	stopped := f.workers[f.workerOf("d")]
	f.startWorker(lost)
	f.must(stopped.Process.Signal(syscall.SIGTERM))
	stopped.ends(0)
	releaseD()
	run.ends(0)
	f.finished(0.75, "a", "b", "b", "d", "d")
}

func TestTemporalCoordinatorKilled(t *testing.T) {
	f := fullFleet(t)
	releaseB, releaseD := f.hold("b.gate"), f.hold("d.call")
	run := f.phax("run", "plan.cue")
	f.awaitGate("b")
	run.kill()

	// b is picked up while it runs, with its cost already counted.
	resumed := f.phax("resume", "demo")
	resumed.says("b: work with")
	releaseB()

	// d finishes while nobody follows it.
	w := f.workers[f.workerOf("d")]
	resumed.kill()
	releaseD()
	w.says("reported job=phax/demo/d/")
	f.phax("resume", "demo").ends(0)
	f.finished(0.75, "a", "b", "d")
}

func TestTemporalServerRestarted(t *testing.T) {
	f := fullFleet(t)
	release := f.hold("b.call")
	run := f.phax("run", "plan.cue")
	w := f.workers[f.workerOf("b")]
	f.server.kill()
	run.says("cannot reach Temporal")
	release()
	w.says("reported job=phax/demo/b/")
	f.startServer()
	// On a slow machine the run has given up by now.
	<-run.exited
	if !run.ProcessState.Success() {
		t.Log("resuming")
		run.ends(11, "resume picks it up")
		f.phax("resume", "demo").ends(0)
	}
	f.finished(0.75, "a", "b", "d")
}

func TestTemporalInterrupted(t *testing.T) {
	f := fullFleet(t)
	release := f.hold("b.call")
	run := f.phax("run", "plan.cue")
	f.workerOf("b")
	agent, err := os.Open(f.path("marks/lock.b"))
	f.must(err)
	defer func() { _ = agent.Close() }()
	// A terminal signals the whole group.
	f.must(syscall.Kill(-run.Process.Pid, syscall.SIGINT))
	run.ends(130)
	if syscall.Flock(int(agent.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		t.Error("the agent is still running")
	}
	if saved := f.sh("git show $(git for-each-ref --format='%(refname)' refs/phax/work/demo/b):b.txt"); saved != "b" {
		t.Errorf("the interrupted work is %q", saved)
	}
	f.must(syscall.Flock(int(agent.Fd()), syscall.LOCK_UN))
	release()
	f.phax("resume", "demo").ends(0)
	f.finished(0.75, "a", "b", "b", "d")
}

func TestTemporalAllWorkersLost(t *testing.T) {
	f := newFleet(t)
	f.startServer()
	f.startWorker("w1")
	release := f.hold("a.gate")
	run := f.phax("run", "plan.cue")
	f.awaitGate("a")
	f.workers["w1"].kill()
	run.ends(11, "warning: no worker is listening", "resume picks it up")
	release()
	f.startWorker("w2")
	f.phax("resume", "demo").ends(0)
	f.finished(0.75, "a", "b", "d")
}

func TestTemporalBadInput(t *testing.T) {
	f := newFleet(t)
	f.phax("run", "plan.cue").ends(11, "cannot reach Temporal at "+f.address, "Next: phax resume demo")
	workerFor := func(repo string) *process {
		return f.start("w1", "phax-temporal", "worker", "--address", f.address, "--repo", f.path(repo))
	}
	workerFor("origin.git").ends(11, "cannot reach Temporal")
	f.startServer()
	workerFor("none.git").ends(11, "cannot clone")
	f.start("user", "TEMPORAL_NAMESPACE=other", "phax", "resume", "demo").ends(11, `has no namespace "other"`)
	f.start("user", "TEMPORAL_TLS=true", "phax", "resume", "demo").ends(11, "handshake")
	f.phax("resume", "demo").ends(11, "no worker is listening on the task queue phax")

	silent := sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))
	server, err := client.Dial(client.Options{HostPort: f.address, Logger: silent})
	f.must(err)
	defer server.Close()
	newer := worker.New(server, "phax", worker.Options{})
	newerHello := func(workflow.Context) (int, error) { return remote.Format + 1, nil }
	newer.RegisterWorkflowWithOptions(newerHello, workflow.RegisterOptions{Name: helloWorkflow})
	f.must(newer.Start())
	f.phax("resume", "demo").ends(11, "has format version 2, and this run needs 1")
	newer.Stop()
	server.Close()

	f.sh("git clone -q --bare ../origin.git ../other.git")
	f.startWorker("w2", "--repo", f.path("other.git"))
	f.phax("resume", "demo").ends(11, "each repository needs its own executor.taskQueue")
	f.workers["w2"].kill()

	f.startWorker("w1")
	f.sh("mv ../origin.git ../away.git")
	f.phax("resume", "demo").ends(11, "cannot reach the remote origin")
	f.sh("mv ../away.git ../origin.git")
	f.phax("resume", "demo", "--security", "unsafe").ends(11, "the security mode unsafe")
	f.phax("resume", "demo", "--security", "secure").ends(0)
	f.finished(0.75, "a", "b", "d")
}
