package remote

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

func TestFloor(t *testing.T) {
	secure := dag.Security{
		Profile: "secure", Mode: dag.Secure, AllowWrite: []string{"/cache"},
		Network: dag.Network{Profile: dag.DevAllowlist, AllowDomains: []string{"a.example"}},
		MCP:     dag.MCP{Mode: dag.MCPDisabled},
	}
	floor := secure
	floor.Logins = []string{"~/.ssh"}
	claude := dag.Provider{Enabled: true, CLI: dag.CLI{Executable: "own"}}
	w := &Worker{Machine: Machine{
		Config:  dag.Config{Home: "/worker", GateJobs: 1, Security: floor},
		Routing: dag.Routing{Providers: map[string]dag.Provider{dag.Hub: claude}},
	}}
	newJob := func() *work.Job {
		job := &work.Job{
			Run:        "r",
			Plan:       dag.Plan{Name: "p"},
			Parents:    make([]work.Parent, 1),
			Config:     dag.Config{Home: "/", GateJobs: 9, Security: secure},
			Route:      &providers.Route{Provider: dag.Hub, CLI: dag.CLI{Executable: "sh"}},
			Escalation: &providers.Route{Provider: "other"},
		}
		job.Node.ID = "a"
		return job
	}
	for want, change := range map[string]func(*work.Job, *dag.Security){
		"mode unsafe":         func(_ *work.Job, s *dag.Security) { s.Mode = dag.Unsafe },
		"mode other":          func(_ *work.Job, s *dag.Security) { s.Mode = "other" },
		`"~" in allowWrite`:   func(_ *work.Job, s *dag.Security) { s.AllowWrite = []string{"/cache", "~"} },
		"in allowRead":        func(_ *work.Job, s *dag.Security) { s.AllowRead = []string{"~/.ssh"} },
		`"*" in passEnv`:      func(_ *work.Job, s *dag.Security) { s.PassEnv = []string{"*"} },
		"profile open":        func(_ *work.Job, s *dag.Security) { s.Network.Profile = dag.Open },
		"in allowDomains":     func(_ *work.Job, s *dag.Security) { s.Network.AllowDomains = []string{"b.example"} },
		"MCP mode":            func(_ *work.Job, s *dag.Security) { s.MCP.Mode = dag.MCPProviderDefault },
		`".." is not a name`:  func(j *work.Job, _ *dag.Security) { j.Run = ".." },
		`"a/b" is not a name`: func(j *work.Job, _ *dag.Security) { j.Node.ID = "a/b" },
		"not complete":        func(j *work.Job, _ *dag.Security) { j.Parents = nil },
	} {
		job := newJob()
		change(job, &job.Config.Security)
		if err := w.localise(job); !isRefusal(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}

	job := newJob()
	job.Config.Security.Mode, job.Config.Security.Logins = dag.Isolated, []string{"/"}
	noError(w.localise(job))
	if c := job.Config; c.Home != "/worker" || c.GateJobs != 1 || !slices.Equal(c.Security.Logins, floor.Logins) ||
		c.Security.Mode != dag.Isolated {
		t.Errorf("the job has set the machine's settings: %+v", c)
	}
	if job.Route.CLI.Executable != "own" || job.Escalation != nil || job.NoAgent != nil {
		t.Errorf("the job has set the machine's routes: %+v", job)
	}
	job = newJob()
	job.Route.Provider = "other"
	noError(w.localise(job))
	if job.NoAgent == nil {
		t.Error("a provider that the worker lacks can be called")
	}
}

func TestPiecesRebuildAGrowingLog(t *testing.T) {
	noError(flag.Set("rapid.seed", "1"))
	noError(flag.Set("rapid.checks", "20"))
	repo := newWorld(t, "", "").worker.repo
	from, to := filepath.Join(t.TempDir(), store.LogName), t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOf(rapid.Byte()).Draw(t, "before")
		noError(os.WriteFile(filepath.Join(to, store.LogName), before, 0o600))
		var log []byte
		var pieces []piece
		for _, more := range rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 1, 4).Draw(t, "appended") {
			sent := len(log)
			log = append(log, more...)
			noError(os.WriteFile(from, log, 0o600))
			pieces = append(pieces, must(storePieces(repo, from, int64(sent), int64(len(log))))...)
			noError(writePieces(repo, to, pieces, int64(len(before))))
		}
		if got := must(os.ReadFile(filepath.Join(to, store.LogName))); !bytes.Equal(got, append(before, log...)) {
			t.Fatalf("got %q", got)
		}
	})

	noError(os.Truncate(from, maxPieceSize+1))
	pieces := must(storePieces(repo, from, 0, maxPieceSize+1))
	if len(pieces) != 2 || pieces[1].Offset != maxPieceSize || pieces[1].Size != 1 {
		t.Errorf("a large file is cut into %+v", pieces)
	}
	for _, name := range []string{"../a.jsonl", "status.json"} {
		if writePieces(repo, to, []piece{{Name: name, Blob: pieces[1].Blob}}, 0) == nil {
			t.Errorf("a report can write %s", name)
		}
	}
}

func TestCombinerGathersWhatArrivesMeanwhile(t *testing.T) {
	var sizes []int
	c, begun := new(combiner[int]), make(chan struct{})
	c.call = func(items []int) error {
		sizes = append(sizes, len(items))
		if len(sizes) > 1 {
			return io.EOF
		}
		close(begun)
		for waiting := 0; waiting < 10; time.Sleep(time.Millisecond) {
			c.mu.Lock()
			if c.next != nil {
				waiting = len(c.next.items)
			}
			c.mu.Unlock()
		}
		return nil
	}
	var callers sync.WaitGroup
	for i := range 10 {
		callers.Go(func() {
			<-begun
			if !errors.Is(c.add(i), io.EOF) {
				t.Error("a caller did not get its call's error")
			}
		})
	}
	noError(c.add(0))
	callers.Wait()
	if len(sizes) != 2 || sizes[1] != 10 {
		t.Errorf("calls of %v items", sizes)
	}
}

// chatty is a queue whose tickets have much progress, and then fail.
type chatty struct{ Queue }

func (chatty) Check(context.Context) error { return fault.New(fault.Preflight, "no worker") }

func (chatty) Follow(_ context.Context, id string, onProgress func(Progress)) (*fault.Error, error) {
	for range 100 {
		onProgress(Progress{Waiting: id})
	}
	return fault.New(fault.Other, "%s failed", id), nil
}

func TestASlowCallHoldsUpNoOther(t *testing.T) {
	q := through(t, chatty{})
	failure, err := q.Follow(t.Context(), "slow", func(p Progress) {
		if other, _ := q.Follow(t.Context(), "other", nil); p.Waiting != "slow" || other.Message != "other failed" {
			t.Errorf("got %+v and %v", p, other)
		}
	})
	if err != nil || failure.Message != "slow failed" {
		t.Errorf("got %v, %v", failure, err)
	}
	if err := q.Check(t.Context()); !isRefusal(err) {
		t.Errorf("got %v", err)
	}
}

func TestABridgeOfAnotherFormatRefuses(t *testing.T) {
	var out strings.Builder
	noError(Serve(t.Context(), chatty{}, strings.NewReader(`{"call":7,"verb":"follow","ticket":{"format":2}}`), &out))
	const want = `{"call":7,"error":{"exit":11,"message":"phax-temporal has format version 1, and this run needs 2`
	if !strings.HasPrefix(out.String(), want) {
		t.Error(out.String())
	}
}

func TestABridgeThatEndsFailsItsCalls(t *testing.T) {
	q := newPipe(strings.NewReader("not JSON"), io.Discard, func() error { return io.ErrUnexpectedEOF })
	if _, err := q.Follow(t.Context(), "a", nil); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
