// Package recordtest makes commits and records for tests.
package recordtest

import (
	"strings"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Repo is a scratch repository. Its methods end the test on an error.
type Repo struct {
	*git.Repo
	t *testing.T
}

// New returns an empty repository. The package's TestMain must call gittest.Main.
func New(t *testing.T) Repo { return Repo{gittest.New(t).Repo, t} }

// Check ends the test if there is an error.
func (r Repo) Check(err error) {
	r.t.Helper()
	gittest.Check(r.t, err)
}

// Commit writes a commit whose tree is one file.
func (r Repo) Commit(name, content string, parents ...git.ID) git.Commit {
	blob, err := r.WriteBlob(strings.NewReader(content))
	r.Check(err)
	c := git.Commit{Parents: parents, Message: "Write " + name}
	c.Tree, err = r.WriteTree([]git.File{{Path: name, ID: blob}})
	r.Check(err)
	c.ID, err = r.WriteCommit(c)
	r.Check(err)
	return c
}

// Name is that of every record that Record writes.
var Name = record.Name("plan", "a", definition)

var definition = record.Key{{Name: "prompt", Value: "Do it."}}

// Record writes the next record of one phase: the work workID, done or replayed on input.
func (r Repo) Record(workID, input string) *record.Record {
	replaced, err := record.Find(r.Repo, Name)
	r.Check(err)
	start := r.Commit("input", input)
	done := r.Commit("work", workID, start.ID)
	span := record.Span{Start: start.ID, Commit: done.ID}
	rec := &record.Record{
		Plan: "plan", Node: "a", Kind: state.AgentPhase, Run: "run", Definition: definition,
		Input: input, Outcome: state.Ran, WorkID: workID, Span: span, Source: span, Tree: done.Tree,
	}
	r.Check(rec.Write(r.Repo, replaced))
	return rec
}
