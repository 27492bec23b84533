// Package vibe is the adapter for Mistral Vibe. It follows Vibe's source and notes
// on its releases, and has been run only against a fake.
package vibe

import (
	"os"
	"path/filepath"
	"time"

	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// Adapter implements providers.Adapter.
type Adapter struct{}

// maxArgument stays under Linux's 128 KiB for one argument.
const maxArgument = 100 << 10

// tools name each tool as old and new versions do. Vibe reads an empty list as "all".
var tools = [...][]string{
	providers.ReadWrite: {"bash", "write_file", "edit", "search_replace", "read", "read_file", "grep", "todo"},
	providers.ReadOnly:  {"read", "read_file", "grep"},
	providers.NoTools:   {"none"},
}

// Describe implements providers.Adapter.
func (Adapter) Describe(launch providers.Launch) (providers.Process, error) {
	env, err := modelEnv(launch)
	p := providers.Process{
		Argv: []string{
			launch.CLI.Executable, "--output", "streaming", "--workdir", launch.Dir, "--agent", launch.CLI.DefaultAgent,
		},
		Env:   env,
		Login: launch.KeyLogin(),
		Reader: &reader{
			Stream:  providers.NewStream(transcript.Vibe, launch.Price),
			launch:  launch,
			started: time.Now(),
		},
	}
	prompt := launch.SchemaPrompt()
	if launch.Restricted() {
		for _, tool := range tools[launch.Access] {
			p.Argv = append(p.Argv, "--enabled-tools", tool)
		}
		// Newer versions merge this list with the user's, so their servers may still start.
		p.Env = append(p.Env, "VIBE_ENABLE_CONNECTORS=false", "VIBE_MCP_SERVERS=[]")
		p.Limits.WebOff = true
		// Trust would load the repo's hooks and tools along with its AGENTS.md.
		_, err := os.Stat(filepath.Join(launch.Worktree, "AGENTS.md"))
		if err == nil && launch.Session.ID == "" && launch.Access != providers.NoTools {
			prompt += "\n\nRead AGENTS.md first, and follow it.\n"
		}
	} else {
		p.Argv = append(p.Argv, "--trust")
	}
	if launch.Session.ID != "" {
		p.Argv = append(p.Argv, "--resume", launch.Session.ID)
	}
	// Versions before 2.21 lose a prompt on stdin, so only one that must goes there.
	p.Argv = append(p.Argv, "-p")
	if len(prompt) > maxArgument {
		p.Stdin = prompt
	} else {
		p.Argv = append(p.Argv, prompt)
	}
	return p, err
}

// Interactive implements providers.Adapter.
func (Adapter) Interactive(launch providers.Launch) (argv, env []string) {
	argv = []string{launch.CLI.Executable, "--workdir", launch.Dir}
	if launch.Session.ID != "" {
		argv = append(argv, "--resume", launch.Session.ID)
	}
	if launch.Prompt != "" {
		argv = append(argv, "--", launch.PlainPrompt())
	}
	env, _ = modelEnv(launch) // Vibe itself reports a config that it cannot read.
	return argv, env
}

// modelEnv selects the model. Vibe silently runs another when it does not know an
// alias, so one of phax's that the user has not installed is defined for the call.
func modelEnv(launch providers.Launch) ([]string, error) {
	env := []string{launch.CLI.ModelEnvVar + "=" + launch.Model}
	user, err := readConfig(ConfigPath(launch))
	if _, ours := thinking(launch.Model); ours && !user.has(launch.Model) {
		env = append(env, "VIBE_MODELS="+user.define(launch.Model))
	}
	return env, err
}
