package share_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/record/recordtest"
	"phax.dev/phax/exec/repo/share"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const token = "hunter2-correct-horse-battery"

func masker() *secret.Masker { return secret.New([]string{"API_TOKEN=" + token}) }

func sync(t *testing.T, repo, remote recordtest.Repo) share.Exchange {
	t.Helper()
	x, err := share.Sync(t.Context(), repo.Repo, remote.Root, masker())
	if err != nil || len(x.Damaged) > 0 {
		t.Fatalf("%v; damaged are %v", err, x.Damaged)
	}
	return x
}

// shared returns the record that the remote has, or nil.
func shared(remote recordtest.Repo) *record.Record {
	r, err := record.Find(remote.Repo, recordtest.Name)
	remote.Check(err)
	return r
}

func has(repo recordtest.Repo, id git.ID) bool {
	object, err := repo.Read(string(id))
	repo.Check(err)
	return object.ID != ""
}

func TestTheFirstToPushOtherWorkStays(t *testing.T) {
	remote, first, second := recordtest.New(t), recordtest.New(t), recordtest.New(t)
	first.Record("first", "base")
	own := second.Record("second", "base")
	sync(t, first, remote)
	if x := sync(t, second, remote); x.Fetched != 1 || x.Pushed != 0 || len(x.Diverged) != 1 {
		t.Errorf("the exchange is %+v", x)
	}
	if shared(remote).WorkID != "first" || shared(second).ID != own.ID {
		t.Error("one side's work replaced the other's")
	}
}

func TestWorkThatWasThrownAwayIsNotSent(t *testing.T) {
	remote, repo := recordtest.New(t), recordtest.New(t)
	leak := repo.Record(token, "base")
	_, err := share.Sync(t.Context(), repo.Repo, remote.Root, masker())
	if err == nil || fault.From(err).Kind != fault.Preflight || shared(remote) != nil {
		t.Fatalf("a secret was not refused: %v", err)
	}
	repo.Record("clean", "base")
	sync(t, repo, remote)
	if shared(remote).WorkID != "clean" || has(remote, leak.Commit) || has(remote, leak.ID) {
		t.Error("the remote lacks the clean work, or has the other too")
	}
}

func TestPrepareSearchesOnlyWhatTheRemoteLacks(t *testing.T) {
	remote, repo := recordtest.New(t), recordtest.New(t)
	r, err := share.Open(t.Context(), repo.Repo, remote.Root)
	repo.Check(err)
	base := repo.Commit("f", "clean")
	leak := repo.Commit("f", token, base.ID)
	removed := repo.Commit("f", "clean again", leak.ID)
	err = r.Prepare(t.Context(), masker(), removed.ID)
	if err == nil || !strings.Contains(err.Error(), "f in commit "+leak.ID.Short()) {
		t.Errorf("a secret that a later commit removes: %v", err)
	}

	repo.Check(r.Push(t.Context(), git.Update{Ref: "refs/heads/pushed", To: leak.ID}))
	r, err = share.Open(t.Context(), repo.Repo, remote.Root)
	repo.Check(err)
	if err := r.Prepare(t.Context(), masker(), repo.Commit("f", token+"\nedited", leak.ID).ID); err != nil {
		t.Errorf("a secret that the remote has in that file: %v", err)
	}
	if err := r.Prepare(t.Context(), masker(), repo.Commit("g", token+"\ncopied", leak.ID).ID); err != nil {
		t.Errorf("a secret that the remote has in another file: %v", err)
	}
}

// Two clones replay, redo and sync one phase in any order.
func TestSyncNeverRewritesAndComesToRest(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, remote := rand.New(rand.NewPCG(seed, 0)), recordtest.New(t)
			clones := []recordtest.Repo{recordtest.New(t), recordtest.New(t)}
			var published []git.ID
			for step := range 14 {
				clone := clones[random.IntN(len(clones))]
				latest := shared(clone)
				action := random.IntN(4)
				switch {
				case action == 0:
					clone.Record(fmt.Sprint("work ", step), "base")
				case action == 1 && latest != nil:
					clone.Record(latest.WorkID, fmt.Sprint("base ", step))
				case sync(t, clone, remote).Pushed > 0:
					published = append(published, shared(remote).ID)
					if shared(remote).Commit != latest.Commit {
						t.Fatalf("step %d pushed other work than the clone's latest", step)
					}
				}
			}
			for round := range 3 {
				for _, clone := range clones {
					if x := sync(t, clone, remote); round == 2 && x.Pushed+x.Fetched > 0 {
						t.Errorf("with no new work, the third exchange is %+v", x)
					}
				}
			}
			history, err := remote.Run(t.Context(), "rev-list", "--glob="+record.Local+"*")
			remote.Check(err)
			for _, id := range published {
				if !strings.Contains(history, string(id)) {
					t.Errorf("the remote has lost the record %s", id.Short())
				}
			}
		})
	}
}
