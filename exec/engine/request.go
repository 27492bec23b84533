package engine

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/preflight"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers"
)

// Request asks for a plan to be run.
type Request struct {
	// Spec needs no base: Rev names that, and defaults to HEAD.
	Spec state.Spec
	Rev  string
	// Force lists the phases whose earlier work is not to be used; Refresh means all.
	Force   []string
	Refresh bool
	// Restore, if set, brings back the work that had passed at that time, and calls off what was forced since.
	Restore    time.Time
	AllowDirty bool
	// Extraction is what a model has used to find the plan's phases.
	Extraction providers.Usage
}

// specFor completes a request's spec.
func (e *Engine) specFor(req Request) (*state.Spec, error) {
	if err := req.checkPhaseNames(); err != nil {
		return nil, err
	}
	base, err := preflight.Base(e.Repo, req.Rev)
	if err != nil {
		return nil, err
	}
	spec := req.Spec
	spec.Base = string(base.ID)
	spec.BaseTree = string(base.Tree)
	spec.BaseBranch = e.Repo.Branch(req.Rev)
	if spec.Config.Commit.Signoff {
		spec.Config.Commit.Signer, err = e.Repo.Committer()
		if err != nil {
			return nil, err
		}
	}
	return &spec, e.protectHooks(&spec.Config)
}

func (req Request) checkPhaseNames() error {
	var ids []string
	for _, p := range req.Spec.Plan.Phases {
		ids = append(ids, p.ID)
	}
	for _, id := range append([]string{req.Spec.Only}, req.Force...) {
		if id != "" && !slices.Contains(ids, id) {
			return store.Unknown("phase", id, ids).Then("phax graph %s", dag.Quote(req.Spec.Plan.Path))
		}
	}
	return nil
}

// protectHooks adds the folder of the user's git hooks, if the repository holds it, to what is protected.
func (e *Engine) protectHooks(config *dag.Config) error {
	settings, err := e.Repo.Config()
	if err != nil {
		return err
	}
	hooks := path.Clean(strings.TrimPrefix(settings.Get("core.hookspath"), e.Repo.Root+"/"))
	// Husky points git at a generated folder, whose scripts run those in the folder above.
	hooks = strings.TrimSuffix(hooks, "/_")
	if hooks != "." && filepath.IsLocal(hooks) {
		config.Protect = append(slices.Clip(config.Protect), hooks)
	}
	return nil
}

// inheritRegate keeps --regate in force until every node has passed. A plain run
// would otherwise take for cached what the gates have just refused.
func (req Request) inheritRegate(earlier *state.Run) Request {
	unchecked := func(n state.Node) bool { return n.Result == nil }
	if earlier.Spec != nil && earlier.Spec.Regate && slices.ContainsFunc(earlier.Nodes, unchecked) {
		req.Spec.Regate = true
	}
	return req
}

// graphFor lays out a request. earlier is the run of the same name that came before, or a new one.
func graphFor(req Request, earlier *state.Run) []state.Vertex {
	// What people have decided, or asked to be done again, still holds.
	decided := map[string]state.Vertex{}
	for _, v := range earlier.Decided() {
		decided[v.ID] = v
	}
	graph := state.Graph(&req.Spec.Plan, req.Spec.Only)
	token := newForceToken(earlier)
	for i := range graph {
		v := &graph[i]
		before := decided[v.ID]
		v.Approved = before.Approved
		v.Question = before.Question
		if !req.callsOff(before.Force) {
			v.Force = before.Force
		}
		if req.Refresh || slices.Contains(req.Force, v.ID) {
			v.Force = token
		}
	}
	return graph
}

// forceFlags returns the flags that overrule the records, as the request has them.
func (req Request) forceFlags() (flags string) {
	if req.Refresh {
		return " --refresh"
	}
	if req.Spec.Regate {
		flags = " --regate"
	}
	if !req.Restore.IsZero() {
		flags += " --restore " + store.Stamp(req.Restore)
	}
	for _, id := range req.Force {
		flags += " --force " + id
	}
	return flags
}
