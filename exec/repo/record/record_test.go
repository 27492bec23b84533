package record_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/record/recordtest"
	"phax.dev/phax/exec/run/state"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestMatchingFindsOnlyRecentReplaysOfTheSameWork(t *testing.T) {
	repo := recordtest.New(t)
	matches := func(latest *record.Record, input string, checks record.Key) bool {
		found, err := latest.Matching(repo.Repo, record.Situation{Input: input, Checks: checks})
		repo.Check(err)
		return found != nil && found.Input == input
	}
	repo.Record("old work", "old")
	latest := repo.Record("work", "0")
	if matches(latest, "old", nil) {
		t.Error("work that was thrown away is a match")
	}
	for i := 1; i <= 8; i++ {
		latest = repo.Record("work", fmt.Sprint(i))
	}
	if !matches(latest, "8", nil) || !matches(latest, "1", nil) || matches(latest, "0", nil) {
		t.Error("the matches are not the last eight replays")
	}
	if matches(latest, "8", record.Key{{Name: "gate", Value: "new"}}) {
		t.Error("a record matches checks that it never passed")
	}
	history, err := latest.History(repo.Repo)
	if err != nil || len(history) != 10 || history[9].WorkID != "old work" {
		t.Errorf("the history has %d records: %v", len(history), err)
	}
}

func TestAFetchedRecordIsNeverProof(t *testing.T) {
	repo := recordtest.New(t)
	theirs := repo.Record("work", "theirs")
	repo.Check(repo.Update(
		git.Update{Ref: record.Synced + recordtest.Name, To: theirs.ID},
		git.Update{Ref: record.Local + recordtest.Name},
	))
	for _, when := range []string{"as fetched", "after a replay here"} {
		latest, err := record.Find(repo.Repo, recordtest.Name)
		repo.Check(err)
		if found, err := latest.Matching(repo.Repo, record.Situation{Input: "theirs"}); found != nil || err != nil {
			t.Errorf("%s, it is a match: %v", when, err)
		}
		repo.Record("work", "ours")
	}
}

// List reads records in bulk, by another way than Find.
func TestListAndFindSeeTheSameDamage(t *testing.T) {
	repo := recordtest.New(t)
	good := repo.Record("work", "input")
	file, err := repo.Read(string(good.ID) + ":" + record.FileName)
	repo.Check(err)
	// Damage to one ref must leave the others readable.
	repo.Check(repo.Update(git.Update{Ref: record.Synced + recordtest.Name, To: good.ID}))
	for _, c := range []struct{ from, to, want string }{
		{`"version": 2`, `"version": 3`, "from a newer phax"},
		{`"version": 2`, `"version": 0`, "no format version"},
		{`"outcome": "ran"`, `"outcome": "banana"`, "outcome must be one of"},
		{`"costUSD": 0`, `"costUSD": -7`, "usage.costUSD"},
		{`"node": "a"`, `"node": "b"`, "another definition"},
		{`"workId": "work"`, `"workId": ""`, "not the one that passed"},
		{string(good.Commit), strings.Repeat("1", 40), "its commit is missing"},
		{string(good.Commit), `HEAD\nHEAD`, "commit"},
		{string(good.Commit), string(good.Start), "not the one that passed"},
		{`{`, `[`, "invalid character"},
	} {
		spoilt := repo.Commit(record.FileName, strings.ReplaceAll(string(file.Data), c.from, c.to))
		repo.Check(repo.Update(git.Update{Ref: record.Local + recordtest.Name, To: spoilt.ID}))
		_, found := record.Find(repo.Repo, recordtest.Name)
		shelf, err := record.ReadShelf(t.Context(), repo.Repo)
		repo.Check(err)
		for _, err := range []error{found, shelf.Damaged[record.Local+recordtest.Name]} {
			if err == nil || fault.From(err).Kind != fault.Damaged || !strings.Contains(err.Error(), c.want) {
				t.Errorf("with %s, want %q, got %v", c.to, c.want, err)
			}
		}
		if len(shelf.Local) != 0 || len(shelf.Synced) != 1 {
			t.Errorf("with %s, the shelf has %d local and %d synced records", c.to, len(shelf.Local), len(shelf.Synced))
		}
	}
}

func TestACheckpointComesBackAsItWasSaved(t *testing.T) {
	repo := recordtest.New(t)
	start := repo.Commit("f", "start")
	trees := rapid.SampledFrom([]git.ID{start.Tree, repo.Commit("f", "one").Tree, repo.Commit("f", "two").Tree})
	// git's paths are any bytes, and JSON's strings are not.
	path := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte("a/% \n\xff\xc3")), 0, 5), func(b []byte) string {
		return "p" + string(b)
	})
	ref := record.CheckpointRef("run", "a", record.Key{{Name: "prompt", Value: "x"}})
	rapid.Check(t, func(t *rapid.T) {
		saved := &record.Checkpoint{
			Outcome: state.Ran, Start: start.ID,
			Tree: trees.Draw(t, "tree"), Merged: trees.Draw(t, "merged"), BeforeFixes: trees.Draw(t, "worked"),
			Conflicts:  []git.Conflict{{Path: path.Draw(t, "conflict")}},
			Exemptions: []record.Exemption{{Path: path.Draw(t, "excused")}},
			Agent:      record.Agent{Settled: []string{path.Draw(t, "settled")}},
		}
		if err := saved.Save(repo.Repo, ref); err != nil {
			t.Fatal(err)
		}
		loaded, err := record.LoadCheckpoint(repo.Repo, ref)
		if diff := cmp.Diff(saved, loaded); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
		reachable, err := repo.Run(t.Context(), "log", "--format=%T", ref)
		for _, tree := range []git.ID{saved.Tree, saved.Merged, saved.BeforeFixes} {
			if !slices.Contains(strings.Fields(reachable), string(tree)) {
				t.Fatalf("git gc could drop the tree %s: %v", tree, err)
			}
		}
	})
}
