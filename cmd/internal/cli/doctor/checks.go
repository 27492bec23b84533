package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/checkout"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// examine makes every check that does not depend on one that has failed.
func (u *checkup) examine(c Cmd) {
	env := u.env
	repo, err := git.Open(env.Ctx, ".")
	if err == nil {
		defer repo.Close()
	}
	gitWorks := u.checkGit(repo, err)

	var routing dag.Routing
	var gates []dag.Gate
	p, err := load.Project(env.Ctx, eval.Root("."), eval.Overrides{Security: c.Security})
	if err == nil {
		gates, err = p.Gates(c.GateProfile)
	}
	if err == nil {
		routing, err = load.Routing(env.Ctx, p.Root)
	}
	if !u.report("config", fmt.Sprintf("valid; gates: %d", len(gates)), err) {
		return
	}
	if len(gates) == 0 {
		u.warn("config", "with no gates, results are not verified", "add a gate to gateProfiles in phax.cue; if there is no such file, phax init")
	}
	var e *engine.Engine
	spec := &state.Spec{Name: "doctor", Command: "phax doctor", Plan: dag.Plan{Name: "doctor", Gates: gates}, Config: p.Config}
	ready := false
	if gitWorks {
		e = engine.New(repo, p.Config.Home, func() (dag.Routing, error) { return routing, nil })
		defer e.Close()
		ready = u.checkPrograms(e, spec)
	}
	policy, done := checkout.Policy(env.Ctx, p)
	defer done()
	confined := u.checkSandbox(policy)
	u.checkProviders(routing, policy)
	if c.Gates && ready && confined {
		u.checkGates(e, spec)
	}
}

func (u *checkup) checkGit(repo *git.Repo, openErr error) bool {
	if openErr != nil {
		return u.report("git", "", openErr)
	}
	version, err := repo.Run(u.env.Ctx, "version")
	version = strings.TrimSpace(strings.TrimPrefix(version, "git "))
	var major, minor int
	if _, unread := fmt.Sscanf(version, "version %d.%d", &major, &minor); unread == nil && slices.Compare([]int{major, minor}, []int{2, 39}) < 0 {
		err = fault.New(fault.Preflight, "%s is too old", version).Then("install git 2.39 or later")
	}
	works := u.report("git", version, cmp.Or(err, repo.CheckIdentity(u.env.Ctx), checkHead(repo)))
	// phax init leaves it so, and a run would refuse to start.
	if dirty, _ := repo.Dirty(); works && slices.Contains(dirty, ".gitignore") {
		u.warn("git", ".gitignore has changes that are not committed, which gates and runs do not see", `git add :/.gitignore && git commit -m "Ignore generated files"`)
	}
	return works
}

func checkHead(repo *git.Repo) error {
	head, err := repo.ReadCommit("HEAD")
	if err == nil && head.ID == "" {
		return fault.New(fault.UnsafeGit, "the repository has no commit to start from").Then(`git add -A && git commit -m "First commit"`)
	}
	return err
}

func (u *checkup) checkPrograms(e *engine.Engine, spec *state.Spec) bool {
	programs, err := e.CheckPrograms(u.env.Ctx, *spec)
	if err == nil && len(programs) == 0 {
		return true
	}
	return u.report("programs", strings.Join(programs, ", "), err)
}

func (u *checkup) checkSandbox(policy sandbox.Policy) bool {
	enforced, err := sandbox.CheckAsAgent(u.env.Ctx, policy)
	switch {
	case err != nil || enforced.Strength == sandbox.Box:
		return u.report("sandbox", enforced.String(), err)
	case enforced.Strength == sandbox.Fence:
		u.warn("sandbox", enforced.String(), "")
	default:
		u.warn("sandbox", "security is "+enforced.String(), "")
	}
	return true
}

// checkProviders fails for the provider that work goes to first, and warns of the others.
func (u *checkup) checkProviders(routing dag.Routing, policy sandbox.Policy) {
	ctx, first := u.env.Ctx, true
	var seen []string
	for _, id := range slices.Concat(routing.ProviderPriority, []string{dag.Hub}, slices.Sorted(maps.Keys(routing.Providers))) {
		provider := routing.Providers[id]
		if !provider.Enabled || slices.Contains(seen, id) {
			continue
		}
		seen = append(seen, id)
		r := providers.Route{Provider: id, CLI: provider.CLI}
		login, err := agent.Preflight(ctx, r, policy)
		version := ""
		if err == nil {
			version, err = agent.Version(ctx, r)
		}
		if err == nil {
			err = agent.CheckLogin(ctx, r, login)
		}
		routed := policy.Security.Mode != dag.Secure || dag.HandsOver(id, provider.CLI)
		if err != nil && (!first || !routed) {
			u.warn(id, fault.From(err).Message, fault.From(err).Next)
		} else {
			u.report(id, version+", with "+login.String(), err)
		}
		first = first && !routed
	}
}

func (u *checkup) checkGates(e *engine.Engine, spec *state.Spec) {
	if len(spec.Config.Commands.Setup)+len(spec.Plan.Gates) == 0 {
		return
	}
	u.env.Notef("Running setup and the gates on HEAD, in a worktree…")
	_, err := e.TryGates(u.env.Ctx, spec, "HEAD", func(event state.Event) {
		if gate, ok := event.(state.GateFinished); ok && gate.Passed {
			u.report("gate", fmt.Sprintf("%s (%v)", gate.Command, time.Duration(gate.Took).Round(100*time.Millisecond)), nil)
		}
	})
	if err != nil {
		// A gate that fails is what this command was asked about, whatever else is amiss.
		stop := fault.From(err)
		u.exit, err = stop.Kind, stop.Then("%s", cmp.Or(stop.Next, "mend that in phax.cue or in a commit, then phax doctor --gates"))
	}
	u.report("gates", "all pass on HEAD, confined as in a run", err)
}
