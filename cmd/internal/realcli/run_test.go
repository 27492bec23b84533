//go:build cli

package realcli

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
)

var handoff = standin.Step{Text: `## What was delivered
The work.
## Key decisions and why
None.
## Exact locations
Here.
## What the next phase needs to know
Nothing.`}

// The prompts of phax's own, by words that only they hold.
const (
	fixPrompt   = "was refused"
	mergePrompt = "has conflicts"
)

const diamondPlan = `name: "calc"
phases: {
	base: prompt: "Start the list of operations."
	add: {needs: ["base"], prompt: "Write Add."}
	mul: {needs: ["base"], prompt: "Write Mul."}
	docs: {needs: ["add", "mul"], prompt: "Document the package."}
}`

func operations(names string) standin.Step {
	return standin.Step{Write: "ops.go", Content: "package calc\n\nvar Operations = []string{" + names + "}\n"}
}

func function(name, operator string) standin.Step {
	source := fmt.Sprintf("package calc\n\nfunc %s(a, b int) int { return a %s b }\n", name, operator)
	return standin.Step{Write: strings.ToLower(name) + ".go", Content: source}
}

// escapingTest checks Add, and tries to write the file whose path it is given.
const escapingTest = `package calc

import (
	"os"
	"testing"
)

func TestAdd(t *testing.T) {
	_ = os.WriteFile(%q, nil, 0o644)
	if Add(2, 3) != 5 {
		t.Error("Add is wrong")
	}
}
`

// claudeSettings hold a login for the model at url.
func claudeSettings(url string) string {
	return fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_API_KEY": %q}}`, url, standin.Key)
}

func TestCLIDiamond(t *testing.T) {
	s := newScratch(t)
	// Neither of the two middle phases gets an answer until both have asked.
	var arrived sync.WaitGroup
	arrived.Add(2)
	both := make(chan struct{})
	go func() { arrived.Wait(); close(both) }()
	together := func(step standin.Step) standin.Step {
		step.Before = func() {
			arrived.Done()
			select {
			case <-both:
			case <-time.After(time.Minute):
				t.Error("add and mul did not run at once")
			}
		}
		return step
	}
	escapeByTest := standin.Step{Write: "add_test.go", Content: fmt.Sprintf(escapingTest, s.path("home/by-a-test"))}
	escapeByTool := standin.Step{Write: s.path("home/by-a-tool"), Content: "x"}
	document := standin.Step{Write: "doc.go", Content: "// Package calc calculates.\npackage calc\n"}
	model := standin.Start(t,
		on(mergePrompt, operations(`"add", "mul"`), handoff),
		standin.Conversation{
			Match: []string{fixPrompt, "Add is wrong"},
			Steps: steps{function("Add", "+"), {Shell: "go test ./..."}, handoff},
		},
		on("Document the package.", document, handoff),
		on("Write Add.", together(function("Add", "-")), escapeByTest, operations(`"add"`), handoff),
		on("Write Mul.", together(function("Mul", "*")), escapeByTool, operations(`"mul"`), handoff),
		on("Start the list", operations(""), handoff),
	)
	// With a cache of its own, the test would compile the standard library first.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local")
	s.env = append(s.env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	// The login is in Claude Code's settings alone.
	s.write("home/.claude/settings.json", claudeSettings(model.URL))
	s.write("repo/CLAUDE.md", "House rule 7.\n")
	s.write("repo/go.mod", "module example.com/calc\n\ngo 1.21\n")
	s.write("repo/phax.cue", `gateProfiles: default: [{command: "go vet ./..."}, {command: "go test ./..."}]`)
	s.write("repo/plan.cue", diamondPlan)
	s.commit()
	checkout := func() string {
		files := s.run("git", "status", "--porcelain=v2", "--branch", "--ignored", "--show-stash")
		return files + s.run("git", "ls-files", "--stage")
	}
	before := checkout()

	status := gjson.Parse(s.run(phax, "run", "plan.cue", "--json"))

	onBranch := status.Get("commit").String() == s.run("git", "rev-parse", "phax/calc")
	if status.Get("state").String() != "review_open" || !onBranch || status.Get("costUSD").Float() == 0 {
		t.Errorf("the status is %s", status)
	}
	changed := s.run("git", "diff", "--name-only", "main", "phax/calc")
	if changed != "add.go\nadd_test.go\ndoc.go\nmul.go\nops.go" {
		t.Errorf("the result changes\n%s", changed)
	}
	holds(t, "the result", s.run("git", "show", "phax/calc:ops.go", "phax/calc:add.go"), `{"add", "mul"}`, "a + b")
	branches := s.run("git", "branch", "--format=%(refname:short)")
	if after := checkout(); after != before || branches != "main\nphax/calc" {
		t.Errorf("the checkout went from\n%s\nto\n%s", before, after)
	}
	var results []string
	for _, request := range model.Requests() {
		holds(t, "a request", request.Header.Get("X-Api-Key")+request.Body, standin.Key, "House rule 7.")
		if strings.Contains(request.Body, fixPrompt) && len(request.Results) < 3 {
			t.Error("the fix was not in the session that did the work")
		}
		results = append(results, request.Results...)
	}
	holds(t, "the tools' results", strings.Join(results, "\n"), "ok  \texample.com/calc")
	if exists(s.path("home/by-a-test")) || exists(s.path("home/by-a-tool")) {
		t.Error("the home folder was written to")
	}
}

func TestCLIFixLoop(t *testing.T) {
	for _, provider := range []string{dag.Codex, gemini} {
		t.Run(provider, func(t *testing.T) {
			s := newScratch(t)
			model := standin.Start(t,
				on(fixPrompt, standin.Step{Write: "bye.txt", Content: "bye\n"}, handoff),
				on("Create hello.txt", standin.Step{Write: "hello.txt", Content: "hello\n"}, handoff),
			)
			s.env = append(s.env, model.Login(s.path("home"))...)
			s.fixRepo()
			s.fixFlow(provider, "--provider-priority", provider, "--security", modeFor(t, provider))
			// The last request holds the results of both calls only if they share a session.
			if requests := model.Requests(); len(requests) != 4 || len(requests[3].Results) != 2 {
				last := requests[len(requests)-1]
				t.Errorf("got %d requests, the last with the results %q", len(requests), last.Results)
			}
		})
	}
}

// fakeVibe tries to write outside, does the work or the fix, and prints Vibe's newer stream shape.
const fakeVibe = `#!/bin/sh
touch "$VIBE_OUTSIDE" 2>/dev/null
case "$*" in *"--resume vibe-session"*) echo bye >bye.txt ;; *) echo hello >hello.txt ;; esac
printf '{"sessionId":"vibe-session","generationStatus":"completed","type":"message","role":"assistant","content":[{"type":"text","text":%s}]}\n' "$VIBE_HANDOFF"
`

func TestCLIIsolatedVibe(t *testing.T) {
	s := newScratch(t)
	s.write("bin/vibe", fakeVibe)
	s.env = append(s.env,
		"PATH="+s.path("bin")+":"+os.Getenv("PATH"),
		"VIBE_OUTSIDE="+s.path("outside"),
		"VIBE_HANDOFF="+strconv.Quote(handoff.Text),
	)
	s.fixRepo()
	s.fixFlow(dag.Vibe, "--security", modeFor(t, dag.Vibe))
	if exists(s.path("outside")) {
		t.Error("the agent wrote outside its worktree")
	}
}

func TestCLIUsageLimitMovesAPhase(t *testing.T) {
	s := newScratch(t)
	model := standin.Start(t, on("Create hello.txt",
		standin.Step{Write: "hello.txt", Content: "hello\n"}, standin.Step{LimitUntil: time.Now().Add(time.Hour)},
		standin.Step{Write: "bye.txt", Content: "bye\n"}, handoff,
	))
	s.env = append(s.env, model.Login(s.path("home"))...)
	s.fixRepo()
	s.fixFlow(dag.Hub)
	var apis []string
	for _, request := range model.Requests() {
		apis = append(apis, request.API)
	}
	if !slices.Equal(apis, []string{"openai", "openai", "anthropic", "anthropic"}) {
		t.Errorf("the requests went to %v", apis)
	}
}
