package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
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
		Cmds:                scriptCommands,
	})
}

const gitConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
`

// setUpScript gives a script its own HOME, and stand-ins for the sandbox tools
// that only the real Claude Code needs.
func setUpScript(env *testscript.Env) error {
	home, tools := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, ".tools")
	for path, content := range map[string]string{
		filepath.Join(home, ".gitconfig"): gitConfig,
		filepath.Join(tools, "bwrap"):     "#!/bin/sh\n",
		filepath.Join(tools, "socat"):     "#!/bin/sh\n",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			return err
		}
	}
	testdata, err := filepath.Abs("../../testdata")
	env.Setenv("TESTDATA", testdata)
	env.Setenv("HOME", home)
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("PATH", tools+string(os.PathListSeparator)+env.Getenv("PATH"))
	return err
}
