// Package doctor makes a run's checks with no plan, and goes on after one that fails.
// It also makes those that are too slow for every run.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/checkout"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/preflight"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/providers"
)

// Request asks for the project in the current folder to be examined.
type Request struct {
	// Security and GateProfile, if set, replace the configured ones.
	Security    string
	GateProfile string
	// Gates asks for setup and the gates to be run on HEAD.
	Gates bool
	// OnFinding is given each finding as it is made, and Notify is told of a wait.
	OnFinding func(Finding)
	Notify    func(message string)
}

type examination struct {
	Request
	ctx    context.Context
	report Report
}

// Examine makes every check that does not depend on one that has failed. It calls no model.
func Examine(ctx context.Context, request Request) Report {
	e := &examination{Request: request, ctx: ctx}
	e.examine()
	e.report.OK = e.report.Exit == 0
	return e.report
}

func (e *examination) examine() {
	var head git.Commit
	repo, err := git.Open(e.ctx, ".")
	if err == nil {
		defer repo.Close()
		head = e.checkGit(repo)
	} else {
		e.note("git", "", err)
	}
	settings, valid := e.checkConfig()
	if !valid {
		return
	}
	spec := &state.Spec{
		Name:    "doctor",
		Command: "phax doctor",
		Plan:    dag.Plan{Name: "doctor", Gates: settings.gates},
		Config:  settings.project.Config,
		Base:    string(head.ID),
	}
	var nodes *runner.Runner
	canRunGates := false
	if head.ID != "" {
		nodes = runner.New(repo, spec.Config.Home)
		defer nodes.Close()
		canRunGates = e.checkPrograms(&preflight.Subject{Machine: nodes.Machine, Spec: spec})
	}
	policy, done := checkout.Policy(e.ctx, settings.project)
	defer done()
	confined := e.checkSandbox(policy)
	e.checkProviders(settings.routing, policy)
	if e.Gates && canRunGates && confined {
		e.checkGates(nodes, spec)
	}
}

// checkGit returns HEAD if a run could start from it.
func (e *examination) checkGit(repo *git.Repo) git.Commit {
	version, versionErr := gitVersion(e.ctx, repo)
	head, headErr := preflight.Base(repo, "")
	if !e.note("git", version, cmp.Or(versionErr, repo.CheckIdentity(e.ctx), headErr)) {
		return git.Commit{}
	}
	// phax init leaves it so, and a run would refuse to start.
	if dirty, _ := repo.Dirty(); slices.Contains(dirty, ".gitignore") {
		e.warn("git", ".gitignore has changes that are not committed, which gates and runs do not see",
			`git add :/.gitignore && git commit -m "Ignore generated files"`)
	}
	return head
}

func gitVersion(ctx context.Context, repo *git.Repo) (string, error) {
	printed, err := repo.Run(ctx, "version")
	version := strings.TrimSpace(strings.TrimPrefix(printed, "git "))
	var major, minor int
	_, unread := fmt.Sscanf(version, "version %d.%d", &major, &minor)
	if unread == nil && slices.Compare([]int{major, minor}, []int{2, 39}) < 0 {
		return version, fault.New(fault.Preflight, "%s is too old", version).Then("install git 2.39 or later")
	}
	return version, err
}

// settings are all that a run reads besides its plan.
type settings struct {
	project *eval.Project
	gates   []dag.Gate
	routing dag.Routing
}

func (e *examination) checkConfig() (s settings, valid bool) {
	s, err := e.loadSettings()
	if !e.note("config", fmt.Sprintf("valid; gates: %d", len(s.gates)), err) {
		return s, false
	}
	if len(s.gates) == 0 {
		e.warn("config", "with no gates, results are not verified",
			"add a gate to gateProfiles in phax.cue; if there is no such file, phax init")
	}
	return s, true
}

func (e *examination) loadSettings() (s settings, err error) {
	s.project, err = load.Project(e.ctx, eval.Root("."), eval.Overrides{Security: e.Security})
	if err != nil {
		return s, err
	}
	s.gates, err = s.project.Gates(e.GateProfile)
	if err != nil {
		return s, err
	}
	s.routing, err = load.Routing(e.ctx, s.project.Root)
	return s, err
}

func (e *examination) checkPrograms(subject *preflight.Subject) bool {
	var programs []string
	for _, c := range preflight.SharedCommands(subject.Spec) {
		if !slices.Contains(programs, c.Argv[0]) {
			programs = append(programs, c.Argv[0])
		}
	}
	err := subject.Pass(e.ctx, preflight.Filters, preflight.Programs)
	if err == nil && len(programs) == 0 {
		return true
	}
	return e.note("programs", strings.Join(programs, ", "), err)
}

func (e *examination) checkSandbox(policy sandbox.Policy) bool {
	enforced, err := sandbox.CheckAsAgent(e.ctx, policy)
	switch {
	case err != nil || enforced.Strength == sandbox.Box:
		return e.note("sandbox", enforced.String(), err)
	case enforced.Strength == sandbox.Fence:
		e.warn("sandbox", enforced.String(), "")
	default:
		e.warn("sandbox", "security is "+enforced.String(), "")
	}
	return true
}

// checkProviders fails for the provider that work goes to first, and warns of the others.
func (e *examination) checkProviders(routing dag.Routing, policy sandbox.Policy) {
	foundFirst := false
	for _, id := range enabledByPriority(routing) {
		route := providers.Route{Provider: id, CLI: routing.Providers[id].CLI}
		getsWork := policy.Security.Mode != dag.Secure || dag.HandsOver(id, route.CLI)
		isFirst := getsWork && !foundFirst
		foundFirst = foundFirst || getsWork
		found, err := e.tryProvider(route, policy)
		if err == nil || isFirst {
			e.note(id, found, err)
			continue
		}
		stop := fault.From(err)
		e.warn(id, stop.Message, stop.Next)
	}
}

func enabledByPriority(routing dag.Routing) (ids []string) {
	byName := slices.Sorted(maps.Keys(routing.Providers))
	for _, id := range slices.Concat(routing.ProviderPriority, []string{dag.Hub}, byName) {
		if routing.Providers[id].Enabled && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// tryProvider returns the version of a provider's CLI, and its login.
func (e *examination) tryProvider(route providers.Route, policy sandbox.Policy) (string, error) {
	login, err := agent.Preflight(e.ctx, route, policy)
	if err != nil {
		return "", err
	}
	version, err := agent.Version(e.ctx, route)
	if err != nil {
		return "", err
	}
	return version + ", with " + login.String(), agent.CheckLogin(e.ctx, route, login)
}

func (e *examination) checkGates(nodes *runner.Runner, spec *state.Spec) {
	if len(spec.Config.Commands.Setup)+len(spec.Plan.Gates) == 0 {
		return
	}
	e.Notify("Running setup and the gates on HEAD, in a worktree…")
	_, err := nodes.TryGates(e.ctx, spec, "HEAD", func(event state.Event) {
		if gate, ok := event.(state.GateFinished); ok && gate.Passed {
			took := time.Duration(gate.Took).Round(100 * time.Millisecond)
			e.note("gate", fmt.Sprintf("%s (%v)", gate.Command, took), nil)
		}
	})
	if err == nil {
		e.note("gates", "all pass on HEAD, confined as in a run", nil)
		return
	}
	stop := fault.From(err)
	stop.Next = cmp.Or(stop.Next, "mend that in phax.cue or in a commit, then phax doctor --gates")
	// A gate that fails is what doctor was asked about, whatever else is amiss.
	e.report.Exit = stop.Kind
	e.note("gates", "", stop)
}
