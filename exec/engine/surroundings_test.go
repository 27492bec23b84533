package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

func TestSurroundingsChangeOnlyForTheJobsThatDependOnThem(t *testing.T) {
	repo, tools := gittest.New(t), gittest.Dir(t)
	machine := work.NewMachine(repo.Repo, gittest.Dir(t))
	command := func(name string) dag.Command { return dag.Command{Argv: []string{filepath.Join(tools, name)}} }
	spec := &state.Spec{}
	spec.Config.Copy = []string{".env"}
	spec.Config.Commands.Setup = []dag.Command{command("install")}
	plain := &work.Job{}
	linted := &work.Job{Phase: dag.Phase{Gates: []dag.Gate{{Command: command("lint")}}}}
	for path, wantAll := range map[string]bool{
		filepath.Join(tools, "lint"):     false,
		filepath.Join(tools, "install"):  true,
		filepath.Join(repo.Root, ".env"): true,
	} {
		during := surroundingsOf(machine, spec)
		plainBefore, lintedBefore := during(plain), during(linted)
		gittest.Check(t, os.WriteFile(path, []byte("new"), 0o755))
		if during(linted) != lintedBefore {
			t.Errorf("%s was looked at twice in one run", path)
		}
		next := surroundingsOf(machine, spec)
		if next(linted) == lintedBefore || (next(plain) != plainBefore) != wantAll {
			t.Errorf("%s changed the wrong jobs", path)
		}
		ofSetup, _, _ := strings.Cut(lintedBefore, ".")
		if strings.HasPrefix(next(linted), ofSetup+".") == wantAll {
			t.Errorf("%s changed the wrong part", path)
		}
	}
}
