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
func (Adapter) Describe(job providers.Job) (providers.Process, error) {
	env, err := modelEnv(job)
	p := providers.Process{
		Argv: []string{
			job.CLI.Executable, "--output", "streaming", "--workdir", job.Dir, "--agent", job.CLI.DefaultAgent,
		},
		Env:    env,
		Login:  job.KeyLogin(),
		Reader: &reader{Stream: providers.NewStream(transcript.Vibe, job.Price), job: job, started: time.Now()},
	}
	prompt := job.SchemaPrompt()
	if job.Restricted() {
		for _, tool := range tools[job.Access] {
			p.Argv = append(p.Argv, "--enabled-tools", tool)
		}
		// Newer versions merge this list with the user's, so their servers may still start.
		p.Env = append(p.Env, "VIBE_ENABLE_CONNECTORS=false", "VIBE_MCP_SERVERS=[]")
		p.Limits.WebOff = true
		// Trust would load the repo's hooks and tools along with its AGENTS.md.
		_, err := os.Stat(filepath.Join(job.Worktree, "AGENTS.md"))
		if err == nil && job.Session.ID == "" && job.Access != providers.NoTools {
			prompt += "\n\nRead AGENTS.md first, and follow it.\n"
		}
	} else {
		p.Argv = append(p.Argv, "--trust")
	}
	if job.Session.ID != "" {
		p.Argv = append(p.Argv, "--resume", job.Session.ID)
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
func (Adapter) Interactive(job providers.Job) (argv, env []string) {
	argv = []string{job.CLI.Executable, "--workdir", job.Dir}
	if job.Session.ID != "" {
		argv = append(argv, "--resume", job.Session.ID)
	}
	if job.Prompt != "" {
		argv = append(argv, "--", job.PlainPrompt())
	}
	env, _ = modelEnv(job) // Vibe itself reports a config that it cannot read.
	return argv, env
}

// modelEnv selects the model. Vibe silently runs another when it does not know an
// alias, so one of phax's that the user has not installed is defined for the call.
func modelEnv(job providers.Job) ([]string, error) {
	env := []string{job.CLI.ModelEnvVar + "=" + job.Model}
	user, err := readConfig(ConfigPath(job))
	if _, ours := thinking(job.Model); ours && !user.has(job.Model) {
		env = append(env, "VIBE_MODELS="+user.define(job.Model))
	}
	return env, err
}
