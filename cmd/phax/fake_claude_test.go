package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const fakeHandoff = `## What was delivered
The work of %s.
## Key decisions and why
None.
## Exact locations
Here.
## What the next phase needs to know
Nothing.`

// These lines of the stream take a session's id, and the last message as JSON.
const (
	fakeMessage = `{"type":"assistant","session_id":%q,` +
		`"message":{"id":"m","role":"assistant","content":[{"type":"text","text":%s}]}}` + "\n"
	fakeResult = `{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","num_turns":1,` +
		`"session_id":%q,"result":%s,` +
		`"model_usage_since_last_result":{"m":{"inputTokens":100,"outputTokens":10,"costUSD":0.25}}}` + "\n"
)

// fakeClaude stands in for Claude Code. It runs the first script in $WORK/agent
// among PHASE.STEP.sh, PHASE.sh (work only) and STEP.sh; with none, work writes
// PHASE.txt and other steps do nothing. What the script prints is the last message
// (default: a whole handoff), or the whole stream if it starts with "{". The script
// gets $SESSION, and $RESUMED if the session is an old one. A call costs $0.25.
//
// It logs PHASE.STEP to $WORK/calls, and keeps the last prompt and arguments in
// $WORK/seen/PHASE.STEP.prompt and .args. Those three are links into ~/.claude.
//
// The script runs beside the CLI, as its file tools do. It can give a command to $CLAUDE_CODE_SHELL_PREFIX.
func fakeClaude() {
	work := filepath.Join(os.Getenv("HOME"), ".claude")
	phase, step := os.Getenv("PHAX_PHASE"), os.Getenv("PHAX_STEP")
	name := phase + "." + step
	prompt, err := io.ReadAll(os.Stdin)
	must(err)
	must(os.MkdirAll(filepath.Join(work, "seen"), 0o755))
	must(os.WriteFile(filepath.Join(work, "seen", name+".prompt"), prompt, 0o644))
	args := strings.Join(os.Args[1:], "\n") + "\n"
	must(os.WriteFile(filepath.Join(work, "seen", name+".args"), []byte(args), 0o644))
	calls, err := os.OpenFile(filepath.Join(work, "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	must(err)
	_, err = fmt.Fprintln(calls, name)
	must(errors.Join(err, calls.Close()))

	session := cmp.Or(flagValue("--resume"), flagValue("--session-id"))
	fmt.Printf(`{"type":"system","subtype":"init","session_id":%q,"model":%q}`+"\n", session, flagValue("--model"))
	script := fakeScript(filepath.Join(work, "agent"), phase, step)
	script.Env = append(os.Environ(), "SESSION="+session, "RESUMED="+flagValue("--resume"))
	script.Stderr = os.Stderr
	out, err := script.Output()
	if strings.HasPrefix(string(out), "{") {
		fmt.Print(string(out))
		os.Exit(script.ProcessState.ExitCode())
	}
	must(err)
	message, err := json.Marshal(cmp.Or(strings.TrimSpace(string(out)), fmt.Sprintf(fakeHandoff, phase)))
	must(err)
	fmt.Printf(fakeMessage, session, message)
	fmt.Printf(fakeResult, session, message)
}

func fakeScript(dir, phase, step string) *exec.Cmd {
	names := []string{phase + "." + step, step}
	fallback := ":"
	if step == "work" {
		names = slices.Insert(names, 1, phase)
		fallback = `echo "$PHAX_PHASE" > "$PHAX_PHASE.txt"`
	}
	for _, name := range names {
		path := filepath.Join(dir, name+".sh")
		if _, err := os.Stat(path); err == nil {
			return exec.Command("sh", "-e", path)
		}
	}
	return exec.Command("sh", "-c", fallback)
}

func flagValue(name string) string {
	if i := slices.Index(os.Args, name); i >= 0 && i+1 < len(os.Args) {
		return os.Args[i+1]
	}
	return ""
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
