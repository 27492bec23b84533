package remote

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "phax-remote-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	env := map[string]string{"HOME": home, "XDG_CONFIG_HOME": home, "PHAX_HOME": home, "GIT_CONFIG_NOSYSTEM": "1"}
	for name, value := range env {
		_ = os.Setenv(name, value)
	}
	const gitConfig = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o644); err != nil {
		log.Panic(err)
	}
	if _, err := exec.LookPath("git-lfs"); err == nil {
		_ = exec.Command("git", "lfs", "install", "--skip-repo").Run()
	}
	m.Run()
}

// agentScript stands in for Claude Code. It runs agent.sh beside it, which may set the reply. A call costs $0.25.
const agentScript = `#!/bin/sh
cat >/dev/null
here=$(dirname "$0")
echo "$PHAX_PHASE.$PHAX_STEP" >>"$here/calls"
echo '{"type":"system","subtype":"init","session_id":"00000000-0000-4000-8000-000000000001"}'
reply='## What was delivered\nIt.\n## Key decisions and why\nNone.\n## Exact locations\nHere.\n## What the next phase needs to know\nNothing.'
echo "$PHAX_PHASE" >"$PHAX_PHASE.txt"
. "$here/agent.sh"
printf '{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","num_turns":1,"result":"%s",%s}\n' \
	"$reply" '"model_usage_since_last_result":{"m":{"inputTokens":100,"outputTokens":10,"costUSD":0.25}}'
`

// world is a repository, its remote and a worker, with a queue in memory.
type world struct {
	*testing.T
	dir    string
	worker *Worker
	// do is what the queue does with a ticket.
	do func(ctx context.Context, t Ticket, onProgress func(Progress)) error
	// budgetUSD is that of the next run.
	budgetUSD float64

	mu      sync.Mutex
	tickets map[string]*held
}

type held struct {
	cancel   func()
	progress chan Progress
	err      error
}

func newWorld(t *testing.T, config, plan string) *world {
	t.Parallel()
	w := &world{T: t, dir: t.TempDir(), tickets: map[string]*held{}}
	w.write("claude", agentScript)
	w.write("agent.sh", "")
	const baseConfig = `security: profile: "unsafe", executor: {kind: "temporal", heartbeatTimeout: "1s"}`
	w.write("repo/phax.cue", baseConfig+"\n"+config)
	w.write("repo/plan.cue", `name: "demo"`+"\n"+plan)
	w.sh("git init -q; git add -A; git commit -qm first")
	w.sh("git clone -q --bare . ../origin.git; git remote add origin ../origin.git")
	w.worker = w.newWorker("one")
	w.do = func(ctx context.Context, t Ticket, onProgress func(Progress)) error {
		return w.worker.Do(ctx, t, false, onProgress)
	}
	return w
}

// newWorker returns a worker whose routing alone knows where the agent's program is.
func (w *world) newWorker(name string) *Worker {
	project := must(eval.Open(w.dir, eval.Overrides{Security: string(dag.Unsafe)}))
	routing := must(project.Routing())
	m := Machine{Name: name, Address: w.path("origin.git"), Jobs: 1, Config: project.Config, Routing: routing}
	claude := m.Routing.Providers[dag.Hub]
	m.Config.Home = w.path(name)
	claude.Executable = w.path("claude")
	m.Routing.Providers[dag.Hub] = claude
	worker := must(OpenWorker(w.Context(), m))
	w.Cleanup(worker.Close)
	return worker
}

func must[T any](value T, err error) T {
	noError(err)
	return value
}

func noError(err error) {
	if err != nil {
		panic(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, text string) {
	noError(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	// A program that this process had open for writing could be busy in a child of another test.
	cmd := exec.Command("sh", "-c", `cat >"$0"; chmod +x "$0"`, w.path(name))
	cmd.Stdin = strings.NewReader(text)
	noError(cmd.Run())
}

func (w *world) sh(script string) string {
	w.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.path("repo")
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) expect(script, want string) {
	w.Helper()
	if got := strings.Join(strings.Fields(w.sh(script)), " "); got != want {
		w.Errorf("%s: got %q, want %q", script, got, want)
	}
}

func (w *world) engine() (*engine.Engine, state.Spec) {
	project := must(eval.Open(w.path("repo"), eval.Overrides{}))
	plan, _, err := project.Plan(w.path("repo/plan.cue"), nil)
	noError(err)
	spec := state.Spec{
		Name:      plan.Name,
		Plan:      *plan,
		Config:    project.Config,
		Command:   "phax run plan.cue",
		BudgetUSD: w.budgetUSD,
	}
	return engine.New(must(git.Open(w.Context(), w.path("repo"))), w.path("home"), project.Routing), spec
}

// run runs the plan, and resume goes on with it.
func (w *world) run() *state.Run {
	e, spec := w.engine()
	return w.drive(e, must(e.Prepare(w.Context(), engine.Request{Spec: spec})))
}

func (w *world) resume(with state.RunResumed) *state.Run {
	e, _ := w.engine()
	if with.Executor == dag.Local {
		e = engine.New(e.Repo, w.path("home"), func() (dag.Routing, error) { return w.worker.Routing, nil })
	}
	return w.drive(e, must(e.Resume(w.Context(), "demo", with)))
}

func (w *world) drive(e *engine.Engine, run *engine.Driver) *state.Run {
	defer e.Close()
	defer run.Close()
	var x *Executor
	if run.Spec().Config.Executor.Kind == dag.Local {
		x = must(Recall(w.Context(), e, run.Spec()))
	} else {
		x = must(Connect(w.Context(), e, run.Spec(), through(w.T, w)))
	}
	defer func() { noError(x.Close(w.Context())) }()
	run.Remote = x
	noError(run.Drive(w.Context()))
	return run.State()
}

func (w *world) finished(run *state.Run, costUSD float64) {
	w.Helper()
	for _, n := range run.Nodes {
		if n.Error != nil {
			w.Errorf("%s: %+v", n.ID, *n.Error)
		}
	}
	if run.State != state.ReviewOpen || run.Usage.CostUSD != costUSD {
		w.Fatalf("the run is %s at $%v, want it finished at $%v", run.State, run.Usage.CostUSD, costUSD)
	}
	w.expect("git ls-remote origin 'refs/phax/*'; git for-each-ref refs/phax/jobs refs/phax/work", "")
}

func (w *world) failed(run *state.Run, kind fault.Kind, text string) {
	w.Helper()
	if err := run.Node("a").Error; err == nil || err.Kind != kind || !strings.Contains(err.Message, text) {
		w.Fatalf("a ended with %+v, want exit %d and %q", err, kind, text)
	}
}

// through returns q as it is seen through the pipe.
func through(t *testing.T, q Queue) Queue {
	requests, toBridge := io.Pipe()
	replies, toPhax := io.Pipe()
	go func() { toPhax.CloseWithError(Serve(t.Context(), q, requests, toPhax)) }()
	t.Cleanup(func() { _ = toBridge.Close() })
	return newPipe(replies, toBridge, func() error { return io.ErrClosedPipe })
}

func (w *world) Check(context.Context) error { return nil }

func (w *world) Start(_ context.Context, t Ticket) error {
	ctx, cancel := context.WithCancel(w.Context())
	h := &held{cancel: cancel, progress: make(chan Progress, 1000)}
	do := w.do
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tickets[t.ID] = h
	go func() {
		h.err = do(ctx, t, func(p Progress) { h.progress <- p })
		close(h.progress)
	}()
	return nil
}

// errNoContact, from do, has Follow fail once as it does when the queue is out of reach.
var errNoContact = fault.New(fault.Preflight, "no contact")

func (w *world) Follow(_ context.Context, id string, onProgress func(Progress)) (*fault.Error, error) {
	h := w.held(id)
	for p := range h.progress {
		onProgress(p)
	}
	err := h.err
	h.err = nil
	switch {
	case err == nil:
		return nil, nil
	case errors.Is(err, errNoContact):
		return nil, err
	}
	return fault.From(err), nil
}

func (w *world) Cancel(_ context.Context, id string) error {
	w.held(id).cancel()
	return nil
}

func (w *world) held(id string) *held {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tickets[id]
}
