package visit

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

// PhaseSession is the agent session of one node.
type PhaseSession struct {
	Phase string          `json:"phase"`
	State state.NodeState `json:"state"`
	review.Session
}

// Sessions returns those of a run's nodes, each after its needs'.
func Sessions(ctx context.Context, repo *git.Repo, run *state.Run) ([]PhaseSession, error) {
	sessions := []PhaseSession{}
	for _, n := range view.Of(run).Order() {
		session, err := review.SessionOf(ctx, repo, run.Spec.Name, &n.Node)
		if err != nil {
			return nil, err
		}
		if session.ID != "" {
			sessions = append(sessions, PhaseSession{n.ID, n.State, session})
		}
	}
	return sessions, nil
}

// MostUrgent returns the node whose session a person most likely wants: one that has
// failed, else one that has asked a question, else one that is unfinished, else the last.
func MostUrgent(run *state.Run, sessions []PhaseSession) (*state.Node, error) {
	if len(sessions) == 0 {
		name := run.Spec.Name
		return nil, fault.New(fault.Invalid, "run %s has no agent session", name).Then("phax shell %s", name)
	}
	for _, urgent := range []func(PhaseSession) bool{
		func(s PhaseSession) bool { return s.State == state.FailedNode },
		func(s PhaseSession) bool { return s.State == state.AwaitingAnswer },
		func(s PhaseSession) bool { return run.Node(s.Phase).Result == nil },
	} {
		if i := slices.IndexFunc(sessions, urgent); i >= 0 {
			return run.Node(sessions[i].Phase), nil
		}
	}
	return run.Node(sessions[len(sessions)-1].Phase), nil
}

// Place is where a person can take a session up.
type Place struct {
	Session review.Session
	Dir     string
	// Owner is the unfinished node whose worktree Dir is, if any. What the person changes becomes its work.
	Owner *state.Node
}

// PlaceOf returns a node's session with its worktree or, once it has none, with the run's.
// It refuses a worktree in which an agent is at work.
func PlaceOf(ctx context.Context, repo *git.Repo, run *state.Run, n *state.Node) (Place, error) {
	name := run.Spec.Name
	session, err := review.SessionOf(ctx, repo, name, n)
	if err != nil {
		return Place{}, err
	}
	// A record may have come from anyone, so its id must not pass for a flag.
	if session.ID == "" || strings.HasPrefix(session.ID, "-") {
		return Place{}, fault.New(fault.Invalid, "%s has no agent session", n.Label()).
			Then("phax session-info %s", name)
	}
	phase := n.ID
	if n.Result != nil {
		phase = ""
	}
	dir, err := Worktree(run, phase)
	if err != nil {
		return Place{}, err
	}
	owner := ownerOf(run, dir)
	if owner != nil && run.State.Live() && owner.State != state.FailedNode && owner.State != state.AwaitingAnswer {
		return Place{}, fault.New(fault.Locked, "%s is still at work in %s", owner.Label(), dir).
			Then("phax logs %s %s -f", name, owner.ID)
	}
	return Place{Session: session, Dir: dir, Owner: owner}, nil
}

func ownerOf(run *state.Run, dir string) *state.Node {
	i := slices.IndexFunc(run.Nodes, func(n state.Node) bool { return n.Worktree == dir && n.Result == nil })
	if i < 0 {
		return nil
	}
	return &run.Nodes[i]
}

// Hold keeps a stopped run from being resumed until release is called, since that would start a second agent in the
// worktree that a person is in.
func Hold(runs store.Store, run *state.Run) (release func(), err error) {
	if run.State == state.ReviewOpen || run.State.Live() {
		return func() {}, nil
	}
	lock, err := runs.Lock(run.Spec.Name)
	if err != nil {
		return nil, err
	}
	return lock.Close, nil
}
