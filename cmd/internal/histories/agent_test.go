package histories

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// agentVariable makes the test program act as Claude Code.
const agentVariable = "HISTORIES_AGENT"

// callsFile is in the home folder, and has a line of JSON for each call.
const callsFile = "calls"

// call is what the agent saw when it was called.
type call struct {
	Phase, Step string
	// ForJoin says that the call is for the join before Phase, and not for the phase itself.
	ForJoin bool
	// Conflicts has the path and the content of each file that a merge call found in conflict.
	Conflicts []string
	// Broken has the rules that a fix call found broken.
	Broken []string
}

const (
	handoff = "## What was delivered\nThe task.\n## Key decisions and why\nNone.\n" +
		"## Exact locations\nHere.\n## What the next phase needs to know\nNothing."
	initLine   = `{"type":"system","subtype":"init","session_id":%q,"model":%q}` + "\n"
	resultLine = `{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","num_turns":1,` +
		`"session_id":%q,"result":%q,` +
		`"model_usage_since_last_result":{"m":{"inputTokens":1,"outputTokens":1,"costUSD":0.01}}}` + "\n"
)

var (
	taskName = regexp.MustCompile(`Carry out task-(\d+)-(\w+)`)
	// unmarked matches a merge prompt's line about a file that git could not mark.
	unmarked   = regexp.MustCompile(`(?m)^- (\S+) \(side `)
	fileNumber = regexp.MustCompile(`\d+`)
)

// actAsAgent answers one call. What it does depends only on the prompt and the worktree.
func actAsAgent() {
	defer func() {
		if stop := recover(); stop != nil {
			log.Fatal(stop)
		}
	}()
	if slices.Contains(os.Args, "--version") {
		fmt.Println("2.1.358 (Claude Code)")
		return
	}
	session := argumentAfter("--resume") + argumentAfter("--session-id")
	if session == "" {
		return
	}
	input, err := io.ReadAll(os.Stdin)
	must(err)
	prompt := string(input)
	fmt.Printf(initLine, session, argumentAfter("--model"))
	c := call{Phase: os.Getenv("PHAX_PHASE"), Step: os.Getenv("PHAX_STEP")}
	// Only the first prompt of a session says what it is for.
	brief := remember("session-"+session, prompt)
	c.ForJoin = !strings.Contains(brief, "You are doing the phase")
	var edit func()
	switch c.Step {
	case "work":
		edit = func() { carryOut(brief) }
	case "merge":
		paths := conflictedPaths(prompt)
		for _, path := range paths {
			content, _ := os.ReadFile(path) // A side may have deleted it.
			c.Conflicts = append(c.Conflicts, path+"\n"+withoutLabels(string(content)))
		}
		edit = func() { resolveAll(paths) }
	default:
		// With no home the gate finds no fuse, so no kill comes before the call is logged.
		broken, _ := exec.Command("env", "HOME=", "sh", "gate.sh").Output() // It fails whenever it names a rule.
		c.Broken = strings.Fields(string(broken))
		edit = func() { fix(c.Broken) }
	}
	line, err := json.Marshal(c)
	must(err)
	remember(callsFile, string(line)+"\n")
	must(exec.Command("tick").Run())
	edit()
	must(exec.Command("tick").Run())
	fmt.Printf(resultLine, session, handoff)
}

func argumentAfter(flag string) string {
	if at := slices.Index(os.Args, flag); at >= 0 {
		return os.Args[at+1]
	}
	return ""
}

// remember appends text to a file of the home folder, and returns all that the file holds.
func remember(name, text string) string {
	home := os.Getenv("HOME")
	file, err := os.OpenFile(filepath.Join(home, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	must(err)
	_, err = file.WriteString(text)
	must(err)
	must(file.Close())
	return read(home, name)
}

func number(digits string) int {
	n, err := strconv.Atoi(digits)
	must(err)
	return n
}

func carryOut(brief string) {
	named := taskName.FindStringSubmatch(brief)
	c := task{number(named[1]), taskKind(named[2])}.commands()
	// A call that was cut short may have done it.
	must(exec.Command("sh", "-c", c.isDone+" || { "+c.do+"; }").Run())
}

// conflictedPaths returns the files that have markers, and those without that the prompt names.
func conflictedPaths(prompt string) []string {
	var paths []string
	for _, line := range unmarked.FindAllStringSubmatch(prompt, -1) {
		paths = append(paths, line[1])
	}
	for path, f := range readTree(".") {
		if hasMarkers(f.content) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// resolveAll resolves conflicts. Where git could not mark one, the task wins.
func resolveAll(paths []string) {
	for _, path := range paths {
		content, _ := os.ReadFile(path) // A side may have deleted it.
		switch {
		case hasMarkers(string(content)):
			write(".", path, resolve(string(content)))
		case strings.HasSuffix(path, ".bin"):
			t := task{number(fileNumber.FindString(path)), rewriting}
			must(exec.Command("sh", "-c", t.commands().do).Run())
		default:
			must(os.RemoveAll(path))
		}
	}
}

func fix(broken []string) {
	if slices.ContainsFunc(broken, func(rule string) bool { return strings.HasPrefix(rule, trapRule) }) {
		must(exec.Command("sh", "-c", "git reset -q --hard && git clean -qfd").Run())
		return
	}
	satisfy(".", easyRules(broken))
}

func easyRules(rules []string) []string {
	return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return !strings.HasPrefix(rule, easyRule) })
}

const fixesFolder = "fixes/"

func satisfy(dir string, rules []string) {
	for _, rule := range rules {
		write(dir, fixesFolder+rule, rule+"\n")
	}
}
