package engine_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent/agenttest"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const (
	patience = dag.Duration(5 * time.Minute)
	branch   = "phax/plan"
	// writesItsFile is an agent whose work is a file with the phase's name.
	writesItsFile = `echo "$PHAX_PHASE" >"$PHAX_PHASE"`
	// spare is the provider that stands in when the first is at its limit.
	spare = "spare"
)

var choice = dag.Choice{Model: "main-1", Effort: "high"}

// project is a repository with a plan. Each of its methods uses a new engine, as each command does.
type project struct {
	gittest.Repo
	t       *testing.T
	agent   agenttest.Agent
	routing dag.Routing
	request engine.Request
	observe engine.Observer

	mu      sync.Mutex
	notices []string
}

func newProject(t *testing.T, script string, phases ...dag.Phase) *project {
	t.Parallel()
	p := &project{Repo: gittest.New(t), t: t, agent: agenttest.New(t, script)}
	p.Commit(gittest.Files{"base": "base\n"})
	p.routing = dag.Routing{Providers: map[string]dag.Provider{dag.Hub: provider(p.agent, choice.Model)}}
	p.request.Spec = state.Spec{
		Name:    "plan",
		Command: "phax run plan.cue",
		Plan:    dag.Plan{Name: "plan", Path: "plan.cue", Choice: choice, Phases: phases},
		Config: dag.Config{
			Home:               gittest.Dir(t),
			Commands:           dag.Commands{Timeout: patience},
			SetupInputs:        []string{"base"},
			Manifests:          []string{"base"},
			Protect:            []string{"phax.cue"},
			Agent:              dag.Agent{MaxFixAttempts: 1, Timeout: patience, Backoff: dag.Duration(time.Minute)},
			Jobs:               1,
			GateJobs:           1,
			FileReconciliation: dag.Warn,
			Executor:           dag.Executor{Kind: dag.Local},
			Security: dag.Security{
				Profile: string(dag.Unsafe),
				Mode:    dag.Unsafe,
				Network: dag.Network{Profile: dag.Open},
				MCP:     dag.MCP{Mode: dag.MCPProviderDefault},
			},
		},
	}
	return p
}

func provider(agent agenttest.Agent, model string) dag.Provider {
	family := dag.Family{Models: []dag.Model{{ID: model, Efforts: []string{choice.Effort}}}}
	return dag.Provider{Enabled: true, CLI: agent.CLI, Families: map[string]dag.Family{"only": family}}
}

// addSpare gives the project a second provider, of lower priority.
func (p *project) addSpare(script string) agenttest.Agent {
	agent := agenttest.New(p.t, script)
	p.routing.Providers[spare] = provider(agent, "spare-1")
	p.routing.ProviderPriority = []string{dag.Hub, spare}
	p.routing.Equivalence = map[string]map[string]dag.Equivalent{
		"spare-1": {dag.AnyEffort: {Claude: choice.Model, Relation: dag.SameClass}},
	}
	return agent
}

func agentPhase(id string, needs ...string) dag.Phase {
	return dag.Phase{
		ID:             id,
		Prompt:         "Do " + id + ".",
		Needs:          needs,
		Choice:         choice,
		Timeout:        patience,
		MaxFixAttempts: 1,
	}
}

func commandPhase(id, script string, needs ...string) dag.Phase {
	return dag.Phase{ID: id, Run: shell(script), Needs: needs, Timeout: patience}
}

func shell(script string) dag.Command { return dag.Command{Argv: []string{"sh", "-ec", script}} }

func gates(script string) []dag.Gate {
	gate := dag.Gate{Timeout: patience, Surface: "local", Firing: dag.EveryPhase, Output: dag.Log}
	gate.Command = shell(script)
	return []dag.Gate{gate}
}

func (p *project) plan() *dag.Plan { return &p.request.Spec.Plan }

func (p *project) withEngine(use func(*engine.Engine)) {
	repo, err := git.Open(p.t.Context(), p.Root)
	gittest.Check(p.t, err)
	e := engine.New(repo, p.request.Spec.Config.Home, func() (dag.Routing, error) { return p.routing, nil })
	defer e.Close()
	e.Notify = func(message string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.notices = append(p.notices, message)
	}
	use(e)
}

// opener is Prepare or Resume.
type opener func(*engine.Engine) (*engine.Driver, error)

// drive returns the state in which a run ends, or the refusal to start it.
func (p *project) drive(ctx context.Context, open opener) (end *state.Run, err error) {
	p.withEngine(func(e *engine.Engine) {
		var run *engine.Driver
		run, err = open(e)
		if err != nil {
			return
		}
		defer run.Close()
		run.Observe = p.observe
		err = run.Drive(ctx)
		end = run.State()
	})
	return end, err
}

func (p *project) try(ctx context.Context) (*state.Run, error) {
	return p.drive(ctx, func(e *engine.Engine) (*engine.Driver, error) { return e.Prepare(ctx, p.request) })
}

func (p *project) tryResume(with state.RunResumed) (*state.Run, error) {
	ctx := p.t.Context()
	return p.drive(ctx, func(e *engine.Engine) (*engine.Driver, error) { return e.Resume(ctx, "plan", with) })
}

func (p *project) run(want state.RunState) *state.Run {
	p.t.Helper()
	run, err := p.try(p.t.Context())
	return p.ended(run, err, want)
}

func (p *project) resume(with state.RunResumed, want state.RunState) *state.Run {
	p.t.Helper()
	run, err := p.tryResume(with)
	return p.ended(run, err, want)
}

func (p *project) ended(run *state.Run, err error, want state.RunState) *state.Run {
	p.t.Helper()
	gittest.Check(p.t, err)
	if run.State != want {
		for _, n := range run.Nodes {
			p.t.Logf("%s is %s: %+v", n.ID, n.State, n.Error)
		}
		p.t.Fatalf("the run is %s, want %s", run.State, want)
	}
	return run
}

// wantRefusal checks that a run does not start.
func (p *project) wantRefusal(kind fault.Kind, message string) {
	p.t.Helper()
	_, err := p.try(p.t.Context())
	wantFault(p.t, err, kind, message)
}

func wantFault(t *testing.T, err error, kind fault.Kind, message string) {
	t.Helper()
	stop, ok := errors.AsType[*fault.Error](err)
	if !ok || stop == nil || stop.Kind != kind || !strings.Contains(stop.Message, message) {
		t.Fatalf("got %#v, want exit %d with %q", err, kind, message)
	}
}

func wantCalls(t *testing.T, agent agenttest.Agent, want ...string) {
	t.Helper()
	if got := agent.TakeCalls(); !slices.Equal(got, want) {
		t.Fatalf("the calls were %q, want %q", got, want)
	}
}

// wantResult checks the files that the branch adds to the base.
func (p *project) wantResult(added gittest.Files) {
	p.t.Helper()
	want := p.Content("main")
	maps.Copy(want, added)
	if got := p.Content(branch); !maps.Equal(got, want) {
		p.t.Fatalf("the branch holds %q, want %q", got, want)
	}
}

// wantSaved checks that a ref which the user has been told of holds the file.
func (p *project) wantSaved(path, content string) {
	p.t.Helper()
	refs, err := p.Refs(p.t.Context(), record.Saved)
	gittest.Check(p.t, err)
	for _, ref := range refs {
		if p.Content(ref.ID)[path] == content && strings.Contains(strings.Join(p.notices, "\n"), ref.Name) {
			return
		}
	}
	p.t.Fatalf("none of %v holds %s and is named in %q", refs, path, p.notices)
}
