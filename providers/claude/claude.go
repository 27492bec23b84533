// Package claude is the adapter for Claude Code.
package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// Adapter implements providers.Adapter.
type Adapter struct{}

// Describe implements providers.Adapter. Every flag is repeated on resume, since few carry over.
func (Adapter) Describe(job providers.Job) (providers.Process, error) {
	user, err := readSettings(job)
	if err != nil {
		return providers.Process{}, err
	}
	job.Model = user.modelID(job)
	argv := []string{job.CLI.Executable, "-p", "--output-format", "stream-json", "--verbose"}
	p := providers.Process{
		Argv:  append(argv, modelFlags(job)...),
		Stdin: job.PlainPrompt(),
		Files: map[string][]byte{},
		Links: map[string]string{},
		Env: append(user.environ(),
			"CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",    // "@/a/path" in a prompt stays text
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // the first result is the last
			"CLAUDE_CODE_NO_MODEL_FALLBACK=1",        // the recorded model is the one that ran
		),
		Session: job.Session.ID,
	}
	if p.Session == "" {
		p.Session = uuid.NewString()
		p.Argv = append(p.Argv, "--session-id", p.Session)
	} else {
		p.Argv = append(p.Argv, "--resume", p.Session)
	}
	if job.BudgetUSD > 0 {
		p.Argv = append(p.Argv, "--max-budget-usd", strconv.FormatFloat(job.BudgetUSD, 'f', -1, 64))
	}
	if job.Schema != nil {
		schema, err := withoutDialect(job.Schema)
		if err != nil {
			return p, err
		}
		p.Argv = append(p.Argv, "--json-schema", schema)
	}
	p.Login = user.login(job)
	p.Reader = &reader{Stream: providers.NewStream(transcript.Claude, job.Price), job: job, session: p.Session}
	if job.Restricted() {
		err = restrict(&p, job, user)
		return p, err
	}
	addSystemPrompt(&p, job, "")
	if job.Superuser { // Claude Code refuses bypassPermissions to root.
		p.Argv = append(p.Argv, "--permission-mode", "acceptEdits")
		p.Argv = append(p.Argv, "--allowedTools", "Bash,Read,Edit,Write,WebFetch,WebSearch")
	} else {
		p.Argv = append(p.Argv, "--permission-mode", "bypassPermissions")
	}
	// The worktree lacks the checkout's own settings, and the login must be the one that phax names.
	if user.hasCommands() {
		p.Argv = append(p.Argv, "--settings", filepath.Join(job.Files, "settings.json"))
		p.Files["settings.json"], err = json.Marshal(user.account)
	}
	return p, err
}

// Interactive implements providers.Adapter.
func (Adapter) Interactive(job providers.Job) (argv, env []string) {
	argv = append([]string{job.CLI.Executable}, modelFlags(job)...)
	if job.Session.ID != "" {
		argv = append(argv, "--resume", job.Session.ID)
	}
	// The session knows the worktree by the checkout's path, where a box showed it.
	if job.Session.ID != "" && !strings.HasPrefix(job.Dir+"/", job.Root+"/") {
		argv = append(argv, "--disallowedTools=Edit("+rulePath(job.Root)+"/**)", "--system-prompt-snapshot=off",
			"--append-system-prompt=The work is now in "+job.Dir+". "+
				"Leave "+job.Root+" alone: that is the user's own checkout.")
	}
	if job.Prompt != "" {
		argv = append(argv, "--", job.PlainPrompt())
	}
	return argv, nil
}

func modelFlags(job providers.Job) []string {
	if cmp.Or(job.Effort, "none") == "none" {
		return []string{"--model", job.Model}
	}
	return []string{"--model", job.Model, "--effort", job.Effort}
}

// withoutDialect drops "$schema", for which Claude Code refuses current drafts.
func withoutDialect(schema []byte) (string, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(schema, &fields); err != nil {
		return "", fmt.Errorf("the schema for the last message: %w", err)
	}
	delete(fields, "$schema")
	text, err := json.Marshal(fields)
	return string(text), err
}
