//go:build cli

package realcli

import (
	"os"
	"strings"
	"testing"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// listen serves on a port and on a Unix socket, and asks itself on both.
const listen = `const net = require("net"), unix = require("os").tmpdir() + "/test.sock"
for (const at of [{port: 0, host: "127.0.0.1"}, {path: unix}]) {
	const server = net.createServer(c => c.end("answered")).listen(at, () => {
		net.connect(at.path ? at : {...at, port: server.address().port}).on("data", d => { console.log(d + (at.path ? " on a socket" : " on a port")); server.close() })
	})
}`

func TestCLIOrdinaryWork(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		r.write("repo/old.txt", "old\n")
		r.write("repo/gone.txt", "gone\n")
		r.write("repo/listen.js", listen)
		r.write("home/bin/own-tool", "#!/bin/sh\necho the tool ran\n")
		r.env = append(r.env, "PATH="+r.path("home/bin")+":"+os.Getenv("PATH"))
		r.start(on("the work", steps{
			{Shell: "mkdir -p sub && git mv old.txt sub/new.txt && rm gone.txt && " +
				"git stash -q && git stash pop -q && git log --format='log: %s'"},
			{Shell: "node listen.js && own-tool"},
			{Write: ".pre-commit-config.yaml", Content: "repos: []\n"}, {Write: ".husky/pre-commit", Content: "true\n"},
			{Write: ".npmrc", Content: "fund=false\n"}, {Write: ".cargo/config.toml", Content: "[build]\n"},
			{Shell: "echo scratch >$TMPDIR/note && cat $TMPDIR/note"},
			{Text: "Done."},
		}...))
		if out := r.ask("Do the work.", ""); out.Denials != (providers.Denials{}) {
			t.Errorf("got %+v", out.Denials)
		}
		holds(t, "the results", r.results(),
			"log: Start", "answered on a port", "answered on a socket", "the tool ran", "scratch")
		const want = "D gone.txt\n D old.txt\n?? .cargo/\n?? .husky/\n?? .npmrc\n?? .pre-commit-config.yaml\n?? sub/"
		if left := r.run("git", "-C", r.call.Policy.Worktree, "status", "--porcelain"); left != want {
			t.Errorf("the worktree holds\n%s\nafter\n%s", left, r.results())
		}
	}, dag.Hub, dag.Codex)
}

func TestCLIClaudeHasTheRepositorysInstructions(t *testing.T) {
	each(t, allModes, func(t *testing.T, r *rig) {
		for name, content := range map[string]string{
			"AGENTS.md": "of AGENTS.md", "sub/CLAUDE.md": "of the nested file", "sub/a.txt": "a",
			".claude/rules/sub.md":         "---\npaths: [\"sub/**\"]\n---\nof the rule",
			".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships.\n---\nof the skill",
			".claude/agents/scout.md":      "---\nname: scout\ndescription: Scouts.\n---\nof the subagent",
			".gitignore":                   "CLAUDE.local.md", "CLAUDE.local.md": "of the personal file",
		} {
			r.write("repo/"+name, content)
		}
		r.start(
			on("Look around",
				standin.Step{Shell: "echo $ANTHROPIC_API_KEY >by-the-subagent"},
				standin.Step{Text: "Seen."}),
			on("the work", steps{
				{Read: "sub/a.txt"}, {Tool: "Skill", Input: `{"skill": "ship"}`},
				{Tool: "Agent", Input: `{"description": "Look", "prompt": "Look around.", "subagent_type": "scout"}`},
				{Text: "Done."},
			}...),
		)
		r.ask("Do the work.", "")
		var sent strings.Builder
		for _, request := range r.model.Requests() {
			sent.WriteString(request.Body)
		}
		wants := []string{
			"of AGENTS.md", "of the nested file", "of the rule",
			"of the skill", "of the subagent", "of the personal file",
		}
		for _, want := range wants {
			if !strings.Contains(sent.String(), want) {
				t.Errorf("the model never saw %q, after\n%s", want, r.results())
			}
		}
		key, err := os.ReadFile(r.inTree("by-the-subagent"))
		if err != nil || (len(key) > 1) != (r.mode == dag.Unsafe) {
			t.Errorf("the subagent's command saw the key %q (%v)", key, err)
		}
	}, dag.Hub)
}

func TestCLIClaudeKeepsToItsLimits(t *testing.T) {
	each(t, secureMode, func(t *testing.T, r *rig) {
		r.config = `security: agentCommands: ["touch"]`
		r.write("repo/private/a.txt", "not for the model")
		r.write("repo/.claude/settings.json", `{"permissions": {"deny": ["Read(/private/**)", "Edit(/gen/**)"]}}`)
		r.start(on("the work", steps{
			{Shell: "touch listed"}, {Shell: "node -e 'require(\"fs\").writeFileSync(\"unlisted\", \"\")'"},
			{Read: "private/a.txt"}, {Write: "gen/a.txt", Content: "x"}, {Write: "made.txt", Content: "x"},
			{Text: "Done."},
		}...))
		denials := r.ask("Do the work.", "").Denials
		if denials.Commands != 1 || denials.Tools != 2 || !strings.HasPrefix(denials.First, "node -e") {
			t.Errorf("got %+v after\n%s", denials, r.results())
		}
		holds(t, "the results", r.results(), "!not for the model")
		left := r.run("git", "-C", r.call.Policy.Worktree, "status", "--porcelain")
		if left != "?? listed\n?? made.txt" {
			t.Errorf("the worktree holds\n%s", left)
		}
	}, dag.Hub)
}
