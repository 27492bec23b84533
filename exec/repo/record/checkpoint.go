package record

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Checkpoint is a node's unfinished work. It is stored as a commit on top of
// Start whose tree is the work and whose message holds these fields.
type Checkpoint struct {
	Version int `json:"version"`
	// After is the record that was the latest when the work began. Once there
	// is a later one, the checkpoint is spent.
	After   git.ID        `json:"after,omitempty"`
	Force   string        `json:"force,omitempty"`
	Outcome state.Outcome `json:"outcome"`
	WorkID  string        `json:"workId"`
	// Input and Checks are digests of what the work was last held to.
	Input  string `json:"input"`
	Checks string `json:"checks"`
	Start  git.ID `json:"start"`
	Tree   git.ID `json:"tree"`
	// Merged is the tree as git last merged it, with the markers of any Conflicts.
	Merged git.ID `json:"merged,omitempty"`
	// BeforeFixes is the tree before any fix; it is empty until the work itself is done.
	BeforeFixes git.ID `json:"worked,omitempty"`
	// Locked is the tree that the lock commands last left.
	Locked    git.ID         `json:"locked,omitempty"`
	Conflicts []git.Conflict `json:"conflicts,omitempty"`
	// Edited says that the work holds more than a replay of its record.
	Edited bool `json:"edited,omitempty"`
	// Exemptions are the changes since BeforeFixes that no fix made.
	Exemptions []Exemption `json:"excused,omitempty"`
	// Repairs are those that this work has made and no record holds yet.
	Repairs Repairs `json:"repairs,omitempty"`
	// Mends are the keys of the person's mends that Tree holds.
	Mends []string `json:"mends,omitempty"`
	// Resolved says that no conflict stands, and that their resolution is among the repairs.
	Resolved bool `json:"resolved,omitempty"`
	// Refused is how the checks first found the work, if they refused it.
	Refused Refused `json:"refused,omitzero"`
	// LeftOut are files that were written but are no part of the change.
	LeftOut []string `json:"leftOut,omitempty"`
	// Call is the agent call that has started and not been dealt with.
	Call *Call `json:"call,omitempty"`
	// HandoffSettled says that the handoff is whole, or that the agent was asked for it again.
	HandoffSettled bool `json:"asked,omitempty"`
	Fixes          int  `json:"fixes,omitempty"`
	// SpentUSD counts against the phase's budget.
	SpentUSD float64 `json:"spentUSD,omitempty"`
	// Calls name the files of this work's calls in the node's folder, less their endings.
	Calls []string `json:"calls,omitempty"`
	Agent

	// ID is the commit that holds the checkpoint.
	ID git.ID `json:"-"`
}

// Refused is a tree that a check has refused.
type Refused struct {
	Tree git.ID `json:"tree"`
	// Refusal is a digest of the reason.
	Refusal string `json:"refusal"`
}

// Exemption is a version of a file that a person or a merge call made. Its ID is empty for a deletion.
type Exemption struct {
	Path     string `json:"path"`
	ID       git.ID `json:"id,omitempty"`
	ByPerson bool   `json:"byPerson,omitempty"`
}

// Call is an agent call in progress.
type Call struct {
	Step state.Step `json:"step"`
	// Prompt is what the call says besides the phase's brief.
	Prompt string `json:"prompt,omitempty"`
	// Reply is the agent's last message, if it finished before its change could be saved.
	Reply *string `json:"reply,omitempty"`
	// Question is what the agent wants decided before it goes on.
	Question string `json:"question,omitempty"`
}

// CheckpointRef returns the ref of the checkpoint that a run has for a definition.
func CheckpointRef(run, node string, definition Key) string {
	return Unfinished + Name(run, node, definition)
}

// LoadCheckpoint returns the checkpoint at ref, or nil.
func LoadCheckpoint(repo *git.Repo, ref string) (*Checkpoint, error) {
	commit, err := repo.ReadCommit(ref)
	if err != nil {
		return nil, damaged(ref, err.Error())
	}
	if commit.ID == "" {
		return nil, missing(repo, ref)
	}
	c := &Checkpoint{ID: commit.ID}
	_, body, _ := strings.Cut(commit.Message, "\n\n")
	if err := decode(ref, []byte(body), stored.Checkpoint, c, &c.Version); err != nil {
		return nil, err
	}
	if c.Tree != commit.Tree {
		return nil, damaged(ref, "its tree is not the one that was saved")
	}
	return new(c.withPaths(unescape)), nil
}

// withPaths returns c with f applied to the paths that it must find again.
func (c Checkpoint) withPaths(f func(string) string) Checkpoint {
	c.Conflicts = slices.Clone(c.Conflicts)
	c.Exemptions = slices.Clone(c.Exemptions)
	c.Settled = slices.Clone(c.Settled)
	for i := range c.Conflicts {
		c.Conflicts[i].Path = f(c.Conflicts[i].Path)
	}
	for i := range c.Exemptions {
		c.Exemptions[i].Path = f(c.Exemptions[i].Path)
	}
	for i := range c.Settled {
		c.Settled[i] = f(c.Settled[i])
	}
	return c
}

// escape lets JSON hold a path that is not UTF-8. No path of git's starts with a slash.
func escape(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return "/" + url.PathEscape(path)
}

func unescape(path string) string {
	if escaped, ok := strings.CutPrefix(path, "/"); ok {
		path, _ = url.PathUnescape(escaped)
	}
	return path
}

// Save stores c at ref.
func (c *Checkpoint) Save(repo *git.Repo, ref string) error {
	c.Version = Version
	text, err := json.Marshal(c.withPaths(escape))
	if err != nil {
		return err
	}
	start, err := repo.ReadCommit(string(c.Start))
	if err != nil {
		return err
	}
	parents := []git.ID{c.Start}
	kept := []git.ID{c.Merged, c.BeforeFixes, c.Locked, c.Refused.Tree}
	if blobs := c.Repairs.blobs(); len(blobs) > 0 {
		tree, err := repo.WriteTree(blobs)
		if err != nil {
			return err
		}
		kept = append(kept, tree)
	}
	for _, tree := range slices.Compact(kept) {
		if tree == "" || tree == c.Tree || tree == start.Tree {
			continue
		}
		// A commit keeps an earlier tree safe from git gc, and lets it travel.
		const message = "phax: an earlier state of the work"
		anchor, err := repo.WriteCommit(git.Commit{Tree: tree, Parents: parents[:1], Message: message})
		if err != nil {
			return err
		}
		parents = append(parents, anchor)
	}
	message := "phax: unfinished work\n\n" + string(text)
	c.ID, err = repo.WriteCommit(git.Commit{Tree: c.Tree, Parents: parents, Message: message})
	if err != nil {
		return err
	}
	return repo.Update(git.Update{Ref: ref, To: c.ID})
}

// SetAside gives a commit a new ref under Saved, and returns the ref.
func SetAside(repo *git.Repo, run string, commit git.ID) (string, error) {
	ref := Saved + run + "/" + store.Stamp(time.Now()) + "-" + commit.Short()
	return ref, repo.Update(git.Update{Ref: ref, To: commit})
}
