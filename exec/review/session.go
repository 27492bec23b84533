package review

import (
	"context"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Session is a conversation with an agent that a person can take up. With no ID there is none.
type Session struct {
	ID       string `json:"sessionId"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Effort   string `json:"effort,omitempty"`
}

// SessionOf returns a node's session: a finished one's from its record, another's from its checkpoint.
func SessionOf(ctx context.Context, repo *git.Repo, run string, n *state.Node) (Session, error) {
	of := func(w record.Agent) Session { return Session{w.Session.ID, w.Provider, w.Model, w.Effort} }
	if n.Result != nil {
		rec, err := record.Load(repo, n.Result.Record)
		if rec == nil {
			return Session{}, err
		}
		return of(rec.Agent), nil
	}
	if n.Try == 0 {
		return Session{}, nil
	}
	checkpoints, err := repo.Refs(ctx, record.Unfinished+run+"/"+n.ID+"/")
	if err != nil {
		return Session{}, err
	}
	// Earlier definitions of the phase may have left checkpoints too.
	var session Session
	for i, ref := range checkpoints {
		c, err := record.LoadCheckpoint(repo, ref.Name)
		if err != nil {
			return Session{}, err
		}
		if c != nil && (i == 0 || n.Session.ID != "" && c.Session.ID == n.Session.ID) {
			session = of(c.Agent)
		}
	}
	return session, nil
}

// CodeReview is an agent's review of a commit, with the session in which to discuss it.
type CodeReview struct {
	Version int    `json:"version"`
	Commit  git.ID `json:"commit"`
	Session
	CostUSD  float64 `json:"costUSD"`
	Findings string  `json:"findings"`
}

const codeTask = `Review the change below as a careful colleague would before it is merged: look for wrong behaviour, missed edge cases,
security holes, weak tests and needless complexity. Read the code around it. List your findings, the gravest first, each with its
file and line and a way to mend it. A person will then join this session to discuss them.`

// Code returns the stored review of the run's code. It asks for a new one with again, or if
// the branch no longer holds the commit that was reviewed, as after another run.
func (r Reviewer) Code(ctx context.Context, choice dag.Choice, again bool) (CodeReview, error) {
	const name = "code-review"
	if c := readStored[CodeReview](stored.CodeReview, r.path(name+".json")); c.Version == store.Version && !again {
		if r.branchHolds(ctx, c.Commit) {
			return c, nil
		}
	}
	brief, err := r.brief(ctx, codeTask)
	if err != nil {
		return CodeReview{}, err
	}
	route, outcome, err := r.ask(ctx, name, choice, agent.Question{Prompt: brief})
	if err != nil {
		return CodeReview{}, err
	}
	c := CodeReview{
		Version:  store.Version,
		Commit:   r.Review.Tip,
		Session:  Session{outcome.Session.ID, route.Provider, route.Model, route.Effort},
		CostUSD:  outcome.Usage.CostUSD,
		Findings: outcome.Message,
	}
	return c, store.WriteJSON(r.path(name+".json"), c)
}

// branchHolds reports whether commit is the branch's tip or one of its ancestors.
func (r Reviewer) branchHolds(ctx context.Context, commit git.ID) bool {
	_, err := r.Repo.Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", string(commit), string(r.Review.Tip))
	return err == nil
}
