package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
)

var update = flag.Bool("update", false, "rewrite golden and generated files")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"phax":   main,
		"claude": fakeClaude,
	})
}

func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup:               setUpScript,
		Condition:           condition,
		Cmds:                scriptCommands,
	})
}

// condition tells scripts whether this machine has the [box]. With none, it has the fence.
func condition(name string) (bool, error) {
	if name != "box" {
		return false, fmt.Errorf("there is no condition %q", name)
	}
	state, err := os.MkdirTemp("", "phax-state-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(state) }()
	policy := sandbox.Policy{
		Security: dag.Security{Mode: dag.Secure},
		Root:     filepath.Join(os.TempDir(), "phax-no-checkout"),
		State:    state,
	}
	enforced, err := sandbox.Check(context.Background(), policy)
	return enforced.Strength == sandbox.Box, err
}

const gitConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
`

// userConfig lets the fake agent and the scripts' commands read $WORK, and leave marks in $WORK/marks.
const userConfig = `security: {passEnv: ["WORK"], filesystem: {allowRead: [%q], allowWrite: [%q]}}
`

// setUpScript gives a script its own HOME.
func setUpScript(env *testscript.Env) error {
	testdata, err := filepath.Abs("../../testdata")
	env.Setenv("TESTDATA", testdata)
	env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("PATH", filepath.Join(env.WorkDir, ".tools")+string(os.PathListSeparator)+env.Getenv("PATH"))
	return errors.Join(err, prepareHome(env.WorkDir, ""))
}

// prepareHome writes the files in work that a test has not brought. config is added to the user's.
func prepareHome(work, config string) error {
	in := func(name string) string { return filepath.Join(work, name) }
	var err error
	for _, dir := range []string{"home/.phax", "home/.claude", "marks", "agent", "seen"} {
		err = errors.Join(err, os.MkdirAll(in(dir), 0o755))
	}
	write := func(name, content string, unless string) {
		if brought, _ := filepath.Glob(in(unless)); len(brought) == 0 {
			err = errors.Join(err, os.WriteFile(in(name), []byte(content), 0o644))
		}
	}
	write("home/.gitconfig", gitConfig, "home/.gitconfig")
	write("home/.phax/config.cue", fmt.Sprintf(userConfig, work, in("marks"))+config, "home/.phax/config.*")
	write("calls", "", "calls")
	// Whatever a run grants, the fake agent has its CLI's folder.
	for _, name := range []string{"agent", "seen", "calls"} {
		target := "home/.claude/" + name
		err = errors.Join(err, os.Rename(in(name), in(target)), os.Symlink(target, in(name)))
	}
	return err
}
