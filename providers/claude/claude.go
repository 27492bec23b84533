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
func (Adapter) Describe(launch providers.Launch) (providers.Process, error) {
	user, err := readSettings(launch)
	if err != nil {
		return providers.Process{}, err
	}
	launch.Model = user.modelID(launch)
	argv := []string{launch.CLI.Executable, "-p", "--output-format", "stream-json", "--verbose"}
	p := providers.Process{
		Argv:  append(argv, modelFlags(launch)...),
		Stdin: launch.PlainPrompt(),
		Files: map[string][]byte{},
		Links: map[string]string{},
		Env: append(user.environ(),
			"CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",    // "@/a/path" in a prompt stays text
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // the first result is the last
			"CLAUDE_CODE_NO_MODEL_FALLBACK=1",        // the recorded model is the one that ran
		),
		Session: launch.Session.ID,
	}
	if p.Session == "" {
		p.Session = uuid.NewString()
		p.Argv = append(p.Argv, "--session-id", p.Session)
	} else {
		p.Argv = append(p.Argv, "--resume", p.Session)
	}
	if launch.BudgetUSD > 0 {
		p.Argv = append(p.Argv, "--max-budget-usd", strconv.FormatFloat(launch.BudgetUSD, 'f', -1, 64))
	}
	if launch.Schema != nil {
		schema, err := withoutDialect(launch.Schema)
		if err != nil {
			return p, err
		}
		p.Argv = append(p.Argv, "--json-schema", schema)
	}
	p.Login = user.login(launch)
	p.Reader = &reader{Stream: providers.NewStream(transcript.Claude, launch.Price), launch: launch, session: p.Session}
	if launch.Restricted() {
		err = restrict(&p, launch, user)
		return p, err
	}
	addSystemPrompt(&p, launch, "")
	if launch.Superuser { // Claude Code refuses bypassPermissions to root.
		p.Argv = append(p.Argv, "--permission-mode", "acceptEdits")
		p.Argv = append(p.Argv, "--allowedTools", "Bash,Read,Edit,Write,WebFetch,WebSearch")
	} else {
		p.Argv = append(p.Argv, "--permission-mode", "bypassPermissions")
	}
	// The worktree lacks the checkout's own settings, and the login must be the one that phax names.
	if user.hasCommands() {
		p.Argv = append(p.Argv, "--settings", filepath.Join(launch.Files, "settings.json"))
		p.Files["settings.json"], err = json.Marshal(user.account)
	}
	return p, err
}

// Interactive implements providers.Adapter.
func (Adapter) Interactive(launch providers.Launch) (argv, env []string) {
	argv = append([]string{launch.CLI.Executable}, modelFlags(launch)...)
	if launch.Session.ID != "" {
		argv = append(argv, "--resume", launch.Session.ID)
	}
	// The session knows the worktree by the checkout's path, where a box showed it.
	if launch.Session.ID != "" && !strings.HasPrefix(launch.Dir+"/", launch.Root+"/") {
		argv = append(argv, "--disallowedTools=Edit("+rulePath(launch.Root)+"/**)", "--system-prompt-snapshot=off",
			"--append-system-prompt=The work is now in "+launch.Dir+". "+
				"Leave "+launch.Root+" alone: that is the user's own checkout.")
	}
	if launch.Prompt != "" {
		argv = append(argv, "--", launch.PlainPrompt())
	}
	return argv, nil
}

func modelFlags(launch providers.Launch) []string {
	if cmp.Or(launch.Effort, "none") == "none" {
		return []string{"--model", launch.Model}
	}
	return []string{"--model", launch.Model, "--effort", launch.Effort}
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
