//go:build toolchains

package toolchains

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"phax.dev/phax/eval/dag"
)

var (
	projects = flag.String("projects", "", "the folder of the scripts")
	tools    = flag.String("tools", "", "the folder in which the tools are installed")
	strength = flag.String("strength", "", "box or fence: what phax must get")
)

func TestProjects(t *testing.T) {
	if *projects == "" {
		t.Fatal(`run this with "make test-toolchains"`)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 *projects,
		RequireExplicitExec: true,
		Setup:               setUp,
		Condition:           condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"commit":    commit,
			"green":     green,
			"red":       red,
			"snapshot":  snapshot,
			"unchanged": unchanged,
		},
	})
}

// condition tells scripts whether they run in the [box] or the [fence].
func condition(name string) (bool, error) {
	if name != "box" && name != "fence" {
		return false, fmt.Errorf("there is no condition %q", name)
	}
	return name == *strength, nil
}

// toRegistries are the variables by which this machine reaches its registries.
var toRegistries = dag.Names{
	"GOPROXY", "GOSUMDB", "*_REGISTRY", "{HTTP,HTTPS,NO}_PROXY", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS",
}

const gitConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
`

// setUp starts a script in ~/project, as a user who has no settings for phax.
func setUp(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, "home")
	env.Cd = filepath.Join(home, "project")
	env.Setenv("HOME", home)
	env.Setenv("TMPDIR", "/tmp")
	env.Setenv("TOOLS", *tools)
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if toRegistries.Match(name) {
			env.Setenv(name, value)
		}
	}
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o644)
}

// commit commits all that the checkout holds, past any hook.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--no-verify", "--message", "Add the files"))
}
