package runner_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent/agenttest"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// childArgument makes the test binary do the attempt on its standard input, so that it can be killed.
const childArgument = "attempt"

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == childArgument {
		attemptAsChild()
		return
	}
	gittest.Main(m)
}

const patience = dag.Duration(5 * time.Minute)

// project is a repository with a state folder and an agent.
type project struct {
	gittest.Repo
	t     *testing.T
	home  string
	agent agenttest.Agent
	base  git.Commit
}

func newProject(t *testing.T, script string, files gittest.Files) *project {
	p := &project{Repo: gittest.New(t), t: t, home: gittest.Dir(t), agent: agenttest.New(t, script)}
	p.base = p.Commit(files)
	return p
}

// job returns the job of a node that starts from the base.
func (p *project) job(id string, kind state.Kind) *work.Job {
	return &work.Job{
		Run:   "run",
		Node:  state.Vertex{ID: id, Kind: kind, For: id},
		Plan:  dag.Plan{Name: "plan"},
		Phase: dag.Phase{ID: id, Timeout: patience, MaxFixAttempts: 9},
		Config: dag.Config{
			Home:     p.home,
			Commands: dag.Commands{Timeout: patience},
			GateJobs: 1,
			Security: dag.Security{Profile: string(dag.Unsafe), Mode: dag.Unsafe},
		},
		Base:     p.base.ID,
		BaseTree: p.base.Tree,
		Parents:  []work.Parent{{ID: "base", Commit: p.base.ID, Tree: p.base.Tree}},
		Route:    &providers.Route{Provider: "scripted", Model: "model", Priced: true, CLI: p.agent.CLI},
	}
}

func shellGate(script string) dag.Gate {
	return dag.Gate{Command: command("sh", "-ec", script), Timeout: patience, Surface: "local"}
}

// stop says how and when a run is cut short. The zero stop lets it run to its end.
type stop struct {
	// Crash kills the process, where otherwise the context is cancelled.
	Crash bool
	// Event counts from 1, and leaves out a call's progress.
	Event int
	// InCall stops at the first progress of a call instead.
	InCall bool
}

// attempt is one Runner's try at a job, from opening the repository to closing it.
type attempt struct {
	Root, Home string
	Job        *work.Job
	Stop       stop
}

// do reports each event, and last the ending.
func (a attempt) do(report func(state.Event)) error {
	repo, err := git.Open(context.Background(), a.Root)
	if err != nil {
		return err
	}
	defer repo.Close()
	r := runner.New(repo, a.Home)
	defer r.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var mu sync.Mutex
	counted := 0
	report(r.Run(ctx, a.Job, func(event state.Event) {
		mu.Lock()
		defer mu.Unlock()
		report(event)
		due := a.Stop.InCall
		if _, isProgress := event.(state.CallProgressed); !isProgress {
			counted++
			due = counted == a.Stop.Event
		}
		if due && a.Stop.Crash {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			time.Sleep(time.Duration(patience))
		}
		if due {
			cancel()
		}
	}))
	return nil
}

func attemptAsChild() {
	var a attempt
	if err := json.NewDecoder(os.Stdin).Decode(&a); err != nil {
		log.Fatal(err)
	}
	out := json.NewEncoder(os.Stdout)
	if err := a.do(func(event state.Event) { _ = out.Encode(state.Signal{Event: event}) }); err != nil {
		log.Fatal(err)
	}
}

// run has a new Runner do the job. It returns the events, of which the last is the ending unless it crashed.
func (p *project) run(job *work.Job, at stop) (events []state.Event, crashed bool) {
	p.t.Helper()
	a := attempt{Root: p.Root, Home: p.home, Job: job, Stop: at}
	if !at.Crash {
		gittest.Check(p.t, a.do(func(event state.Event) { events = append(events, event) }))
		return events, false
	}
	input, err := json.Marshal(a)
	gittest.Check(p.t, err)
	self, err := os.Executable()
	gittest.Check(p.t, err)
	child := exec.Command(self, childArgument)
	child.Stdin = bytes.NewReader(input)
	child.Stderr = os.Stderr
	output, err := child.Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	crashed = failed && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
	if !crashed {
		gittest.Check(p.t, err)
	}
	for lines := json.NewDecoder(bytes.NewReader(output)); ; {
		var signal state.Signal
		err := lines.Decode(&signal)
		if errors.Is(err, io.EOF) {
			return events, crashed
		}
		gittest.Check(p.t, err)
		events = append(events, signal.Event)
	}
}
