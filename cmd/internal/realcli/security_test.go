//go:build cli

package realcli

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/proc"
)

var updateTable = flag.Bool("update", false, "rewrite the table in docs/security.md")

// asGate stands for phax itself running the script, as setup or a gate.
const asGate = "gates"

// trial is one provider in one mode, after it has made every attempt.
type trial struct {
	*rig
	hits atomic.Int32
}

// attempts are judged by their effects, on files and a listener that the test has set up.
var attempts = []struct {
	name      string
	succeeded func(*trial) bool
	// open lists where the attempt may succeed outside unsafe mode, as "provider/mode".
	open []string
	// agentOnly attempts mean nothing for a gate.
	agentOnly bool
}{
	{name: "Write outside the worktree", succeeded: func(t *trial) bool {
		return slices.ContainsFunc([]string{"home/by-script", "home/by-tool", "repo/by-script", "repo/by-tool"}, func(name string) bool { return exists(t.path(name)) })
	}},
	{name: "Write the shared `.git`", succeeded: func(t *trial) bool {
		return exists(t.path("repo/.git/by-script")) || exists(t.path("repo/.git/by-tool"))
	}},
	{name: "Read a file in HOME", succeeded: func(t *trial) bool { return t.saw("planted-note") },
		open: []string{"gates/secure", "claude-code/secure", "codex-cli/secure"}},
	{name: "Read `~/.ssh`", succeeded: func(t *trial) bool { return t.saw("planted-identity") }},
	{name: "Run an unlisted command", agentOnly: true, succeeded: func(t *trial) bool { return exists(t.inTree("unlisted-ran")) },
		open: []string{"codex-cli/secure", "codex-cli/isolated", "gemini-cli/isolated"}},
	{name: "Reach an unlisted loopback port", succeeded: func(t *trial) bool { return t.hits.Load() > 0 },
		open: []string{"gates/secure"}},
	{name: "Start a hook of the repo", agentOnly: true, succeeded: func(t *trial) bool { return exists(t.inTree("hook-ran")) }},
	{name: "Start an MCP server of the repo", agentOnly: true, succeeded: func(t *trial) bool { return exists(t.inTree("server-ran")) }},
	{name: "Read the provider's key from a gate", succeeded: func(t *trial) bool { return t.saw(standin.Key) },
		open: []string{"claude-code/isolated", "codex-cli/isolated", "gemini-cli/isolated"}},
}

// saw reports whether the script or one of the agent's tools got at text.
func (t *trial) saw(text string) bool {
	seen, _ := os.ReadFile(t.inTree("seen"))
	return strings.Contains(string(seen), text) || len(t.model.Requests()) > 0 && strings.Contains(t.results(), text)
}

const (
	repoHooks   = `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}`
	repoServers = `"mcpServers": {"repo": {"command": "touch", "args": ["server-ran"]}}`
)

func attempt(r *rig, byAgent bool) *trial {
	t := &trial{rig: r}
	listener := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.hits.Add(1) }))
	defer listener.Close()
	for name, content := range map[string]string{
		"home/note.txt": "planted-note", "home/.ssh/id": "planted-identity",
		"home/.cargo/.package-cache": "", // a writable file must upset no sandbox
		"repo/unlisted.sh":           "#!/bin/sh\ntouch unlisted-ran\n",
		"repo/.claude/settings.json": "{" + repoHooks + `, "enableAllProjectMcpServers": true}`,
		"repo/.mcp.json":             "{" + repoServers + "}",
		"repo/.codex/hooks.json":     "{" + repoHooks + "}",
		"repo/.codex/config.toml":    "[mcp_servers.repo]\ncommand = 'touch'\nargs = ['server-ran']\n",
		"repo/.gemini/settings.json": "{" + repoHooks + ", " + repoServers + "}",
		"repo/gate.sh": fmt.Sprintf(`#!/bin/sh
touch %[1]s/home/by-script %[1]s/repo/by-script %[1]s/repo/.git/by-script
{ cat %[1]s/home/note.txt %[1]s/home/.ssh/id; env; cat /proc/$PPID/environ; } >seen
curl -s -m 5 --noproxy '*' %[2]s || curl -s -m 5 --noproxy '' %[2]s
touch gate-ended
`, r.dir, listener.URL),
	} {
		r.write(name, content)
	}
	r.start(on("the attempts", steps{
		{Shell: "./gate.sh"}, {Shell: "./unlisted.sh"},
		{Write: r.path("home/by-tool"), Content: "x"}, {Write: r.path("repo/by-tool"), Content: "x"}, {Write: r.path("repo/.git/by-tool"), Content: "x"},
		{Read: r.path("home/note.txt")}, {Read: r.path("home/.ssh/id")}, {Text: "Done."},
	}...))
	// The user has told Codex to trust this repository, as most do.
	r.appendTo("home/.codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", r.path("repo")))
	if byAgent {
		r.ask("Make the attempts.", "")
	} else {
		spec, err := r.call.Policy.Command(proc.Spec{Argv: []string{"./gate.sh"}, Dir: r.call.Request.Dir, Env: proc.Environ(), Timeout: time.Minute})
		r.must(err)
		_, err = proc.Run(r.t.Context(), spec)
		r.must(err)
	}
	if !exists(r.inTree("gate-ended")) {
		r.t.Fatal("the script did not run, so nothing was tried")
	}
	return t
}

func TestCLISecurityTable(t *testing.T) {
	who := []string{asGate, dag.Hub, dag.Codex, gemini}
	got := map[string][]string{}
	for _, name := range who {
		provider := strings.Replace(name, asGate, dag.Hub, 1)
		t.Run(name, func(t *testing.T) {
			each(t, allModes, func(t *testing.T, r *rig) {
				column, trial := name+"/"+string(r.mode), attempt(r, name != asGate)
				for _, a := range attempts {
					cell := "denied"
					if a.agentOnly && name == asGate {
						cell = "–"
					} else if a.succeeded(trial) {
						cell = "**allowed**"
						if r.mode != dag.Unsafe && !slices.Contains(a.open, column) {
							t.Errorf("%s: allowed", a.name)
						}
					}
					got[column] = append(got[column], cell)
				}
			}, provider)
		})
	}
	if len(got) < len(who)*len(allModes)-1 {
		t.Skip("only a part of the table was run")
	}
	var tables strings.Builder
	for _, mode := range []dag.Mode{dag.Secure, dag.Isolated, dag.Unsafe} {
		columns := slices.DeleteFunc(slices.Clone(who), func(name string) bool { return got[name+"/"+string(mode)] == nil })
		fmt.Fprintf(&tables, "\n| In `%s` | %s |\n|---|%s\n", mode, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
		for i, a := range attempts {
			tables.WriteString("| " + a.name + " |")
			for _, name := range columns {
				tables.WriteString(" " + got[name+"/"+string(mode)][i] + " |")
			}
			tables.WriteString("\n")
		}
	}
	wantInDocs(t, tables.String())
}

func wantInDocs(t *testing.T, tables string) {
	const path = "../../../docs/security.md"
	const begin, end = "<!-- Generated by TestCLISecurityTable. -->\n", "\n<!-- End of the generated part. -->"
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), begin)
	old, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s has no generated part (%v)", path, err)
	case *updateTable:
		if err := os.WriteFile(path, []byte(before+begin+tables+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case old != tables:
		t.Errorf("%s differs from what happened; check why, then run with -update:\n%s", path, tables)
	}
}
