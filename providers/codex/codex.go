// Package codex is the adapter for OpenAI's Codex CLI.
package codex

import (
	"path/filepath"

	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// Adapter implements providers.Adapter.
type Adapter struct{}

// Describe implements providers.Adapter. Every flag is repeated on resume: without them, Codex
// falls back to its defaults but keeps a bypassed sandbox bypassed.
func (Adapter) Describe(launch providers.Launch) (providers.Process, error) {
	user, err := readConfig(launch)
	if err != nil {
		return providers.Process{}, err
	}
	c := command{providers.Process{
		// A resumed thread stays in its first folder unless -C, which must come first, names another.
		Argv:    []string{launch.CLI.Executable, "exec", "-C", launch.Dir},
		Stdin:   launch.PlainPrompt(),
		Files:   map[string][]byte{},
		Session: launch.Session.ID,
		Reader:  &reader{Stream: providers.NewStream(transcript.Codex, launch.Price), launch: launch},
	}}
	if launch.Session.ID != "" {
		c.add("resume", launch.Session.ID)
	}
	c.add("--json", "--skip-git-repo-check", "--disable", "unbounded_connection_retries")
	c.model(launch)
	if launch.Schema != nil {
		// Codex's own flag takes strict schemas only, and any other fails the whole call.
		c.Stdin = launch.SchemaPrompt()
		if strict(launch.Schema) {
			c.Files["schema.json"] = launch.Schema
			c.add("--output-schema", filepath.Join(launch.Files, "schema.json"))
		}
	}
	c.login(launch, user)
	if launch.Restricted() {
		err = c.restrict(launch, user)
	} else {
		c.add(bypass)
	}
	c.add("-")
	return c.Process, err
}

// Interactive implements providers.Adapter.
func (Adapter) Interactive(launch providers.Launch) (argv, env []string) {
	var c command
	c.add(launch.CLI.Executable)
	if launch.Session.ID != "" {
		c.add("resume", launch.Session.ID)
	}
	c.add("--no-daemon", "-C", launch.Dir, "-s", "workspace-write")
	c.model(launch)
	if launch.Prompt != "" {
		c.add("--", launch.PlainPrompt())
	}
	return c.Argv, nil
}

const bypass = "--dangerously-bypass-approvals-and-sandbox"

// command is a process that is being put together.
type command struct{ providers.Process }

func (c *command) add(args ...string) { c.Argv = append(c.Argv, args...) }

// set overrides one key of Codex's config.
func (c *command) set(key string, value any) { c.add("-c", key+"="+inline(value)) }

func (c *command) model(launch providers.Launch) {
	c.add("-m", launch.Model)
	if launch.Effort != "" {
		c.set("model_reasoning_effort", launch.Effort)
	}
}
