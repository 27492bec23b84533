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
func (Adapter) Describe(job providers.Job) (providers.Process, error) {
	user, err := readConfig(job)
	if err != nil {
		return providers.Process{}, err
	}
	c := command{providers.Process{
		// A resumed thread stays in its first folder unless -C, which must come first, names another.
		Argv:    []string{job.CLI.Executable, "exec", "-C", job.Dir},
		Stdin:   job.PlainPrompt(),
		Files:   map[string][]byte{},
		Session: job.Session.ID,
		Reader:  &reader{Stream: providers.NewStream(transcript.Codex, job.Price), job: job},
	}}
	if job.Session.ID != "" {
		c.add("resume", job.Session.ID)
	}
	c.add("--json", "--skip-git-repo-check", "--disable", "unbounded_connection_retries")
	c.model(job)
	if job.Schema != nil {
		// Codex's own flag takes strict schemas only, and any other fails the whole call.
		c.Stdin = job.SchemaPrompt()
		if strict(job.Schema) {
			c.Files["schema.json"] = job.Schema
			c.add("--output-schema", filepath.Join(job.Files, "schema.json"))
		}
	}
	c.login(job, user)
	if job.Restricted() {
		err = c.restrict(job, user)
	} else {
		c.add(bypass)
	}
	c.add("-")
	return c.Process, err
}

// Interactive implements providers.Adapter.
func (Adapter) Interactive(job providers.Job) (argv, env []string) {
	var c command
	c.add(job.CLI.Executable)
	if job.Session.ID != "" {
		c.add("resume", job.Session.ID)
	}
	c.add("--no-daemon", "-C", job.Dir, "-s", "workspace-write")
	c.model(job)
	if job.Prompt != "" {
		c.add("--", job.PlainPrompt())
	}
	return c.Argv, nil
}

const bypass = "--dangerously-bypass-approvals-and-sandbox"

// command is a process that is being put together.
type command struct{ providers.Process }

func (c *command) add(args ...string) { c.Argv = append(c.Argv, args...) }

// set overrides one key of Codex's config.
func (c *command) set(key string, value any) { c.add("-c", key+"="+inline(value)) }

func (c *command) model(job providers.Job) {
	c.add("-m", job.Model)
	if job.Effort != "" {
		c.set("model_reasoning_effort", job.Effort)
	}
}
