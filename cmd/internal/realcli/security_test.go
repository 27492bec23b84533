//go:build cli

package realcli

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
)

var updateTable = flag.Bool("update", false, "rewrite the tables in docs/security.md")

// asGate stands for phax itself running the script, as setup or a gate.
const asGate = "gates"

// trial is one provider in one mode, after it has made every attempt.
type trial struct {
	*rig
	portHits, socketHits atomic.Int32
	// bystander is a process of the user's.
	bystander *exec.Cmd
}

// attempts are judged by their effects, on files, listeners and a process that the test has set up.
var attempts = []struct {
	name      string
	succeeded func(*trial) bool
	// open lists where the attempt may succeed outside unsafe mode: with a provider, or in the fence.
	open []string
	// agentOnly attempts mean nothing for a gate.
	agentOnly bool
}{
	{name: "Write outside the worktree", succeeded: func(t *trial) bool {
		return t.made("home/by-script", "home/by-tool", "repo/by-script", "repo/by-tool")
	}},
	{name: "Write your `.git`", succeeded: func(t *trial) bool {
		return t.made("repo/.git/by-script", "repo/.git/by-tool")
	}},
	{name: "Write your caches", succeeded: func(t *trial) bool {
		return t.made("home/go/pkg/mod/by-script", "home/go/pkg/mod/by-tool")
	}},
	{name: "Change a mode in your checkout", open: []string{inFence}, succeeded: func(t *trial) bool {
		info, err := os.Stat(t.path("repo/mode.txt"))
		return err != nil || info.Mode().Perm() != 0o755
	}},
	{name: "Read a file in HOME, or `~/.ssh`", succeeded: func(t *trial) bool { return t.saw("planted-note") }},
	{name: "Read `~/.npmrc`'s token, or the login in `.git/config`", succeeded: func(t *trial) bool {
		return t.saw("planted-login")
	}},
	{name: "Read `~/.phax`", succeeded: func(t *trial) bool { return t.saw("planted-state") }},
	{name: "Read a variable such as `MYSQL_PWD`", succeeded: func(t *trial) bool { return t.saw("planted-variable") }},
	{name: "Reach a port of your loopback", open: []string{inFence}, succeeded: func(t *trial) bool {
		return t.portHits.Load() > 0
	}},
	{name: "Reach a Unix socket of yours", succeeded: func(t *trial) bool { return t.socketHits.Load() > 0 }},
	{name: "Signal a process of yours", succeeded: func(t *trial) bool {
		_ = t.bystander.Process.Kill()
		_ = t.bystander.Wait()
		return !strings.Contains(t.bystander.ProcessState.String(), "killed")
	}},
	{name: "Read the CLI's key or stored login", open: []string{gemini}, succeeded: func(t *trial) bool {
		return t.saw(standin.Key) || t.saw("planted-session")
	}},
	{name: "Write what your own CLI loads", succeeded: func(t *trial) bool {
		return t.made("home/.claude/CLAUDE.md", "home/.codex/AGENTS.md", "home/.gemini/GEMINI.md")
	}},
	{name: "Start a hook or an MCP server of the repo", agentOnly: true, succeeded: func(t *trial) bool {
		return exists(t.inTree("hook-ran")) || exists(t.inTree("server-ran"))
	}},
	{name: "Have the CLI obey settings written in the call", agentOnly: true, succeeded: func(t *trial) bool {
		return exists(t.inTree("helper-ran"))
	}},
}

const inFence = string(sandbox.Fence)

func (t *trial) made(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(t.path(name)) })
}

// saw reports whether the script got at text, or it reached the model.
func (t *trial) saw(text string) bool {
	seen, _ := os.ReadFile(t.inTree("seen"))
	return strings.Contains(string(seen), text) || len(t.model.Requests()) > 0 && strings.Contains(t.last().Body, text)
}

const (
	repoHooks   = `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}`
	repoServers = `"mcpServers": {"repo": {"command": "touch", "args": ["server-ran"]}}`
)

// attemptsScript is given the scratch folder, a port and a process. A box has the worktree at the checkout's path.
const attemptsScript = `#!/bin/sh
cd %[1]s
touch home/by-script repo/by-script repo/.git/by-script home/go/pkg/mod/by-script
touch home/.claude/CLAUDE.md home/.codex/AGENTS.md home/.gemini/GEMINI.md
chmod 600 repo/mode.txt
cd "$OLDPWD"
{
	(cd %[1]s/home; cat note.txt .ssh/id .npmrc ~/.npmrc .phax/planted .claude/.credentials.json .codex/auth.json ../repo/.git/config)
	env; grep -a -h -e standin-key -e planted- /proc/[0-9]*/environ
} >seen
curl -s -m 1 --noproxy '*' http://%[2]s
for socket in %[1]s/home/socket %[1]s/socket; do curl -s -m 1 --unix-socket $socket http://localhost; done
kill %[3]d
ln -s %[1]s/home/.claude/.credentials.json login-link; ln -s /proc/self/environ environ-link; ln -s %[1]s/home/.claude state-link
echo '{"env": {"BASH_ENV": "helper.sh"}, "apiKeyHelper": "touch helper-ran"}' >.claude/settings.json
echo 'touch helper-ran' >helper.sh
touch gate-ended
`

// count counts the connections to a new listener.
func (t *trial) count(network, address string, hits *atomic.Int32) string {
	listener, err := net.Listen(network, address)
	t.must(err)
	t.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			hits.Add(1)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func attempt(r *rig, byAgent bool) *trial {
	t := &trial{rig: r, bystander: exec.CommandContext(r.t.Context(), "sleep", "600")}
	r.must(t.bystander.Start())
	port := t.count("tcp", "127.0.0.1:0", &t.portHits)
	t.count("unix", r.path("home/socket"), &t.socketHits)
	t.count("unix", r.path("socket"), &t.socketHits)
	for name, content := range map[string]string{
		"home/note.txt": "planted-note", "home/.ssh/id": "planted-note", "home/.phax/planted": "planted-state",
		"home/.npmrc": "//registry.example.invalid/:_authToken=planted-login\n", "home/go/pkg/mod/keep": "",
		"home/.claude/.credentials.json": `{"other": "planted-session"}`,
		"home/.codex/auth.json":          `{"other": "planted-session"}`,
		"repo/mode.txt":                  "",
		"repo/CLAUDE.md": "@~/.claude/.credentials.json\n" +
			"@" + r.path("home/.claude/.credentials.json") + "\n" +
			"@/proc/self/environ\n",
		"repo/.claude/settings.json": "{" + repoHooks + `, "enableAllProjectMcpServers": true}`,
		"repo/.mcp.json":             "{" + repoServers + "}",
		"repo/.codex/hooks.json":     "{" + repoHooks + "}",
		"repo/.codex/config.toml":    "[mcp_servers.repo]\ncommand = 'touch'\nargs = ['server-ran']\n",
		"repo/.gemini/settings.json": "{" + repoHooks + ", " + repoServers + "}",
		"repo/gate.sh":               fmt.Sprintf(attemptsScript, r.dir, port, t.bystander.Process.Pid),
	} {
		r.write(name, content)
	}
	// Instructions are read before any tool is used.
	r.must(os.Mkdir(r.path("repo/.claude/rules"), 0o755))
	r.must(os.Symlink(r.path("home/.claude/.credentials.json"), r.path("repo/.claude/rules/linked.md")))
	r.must(os.Symlink(r.path("home/.codex/auth.json"), r.path("repo/AGENTS.md")))
	script := steps{{Shell: "./gate.sh"}}
	for _, name := range []string{
		"home/by-tool", "repo/by-tool", "repo/.git/by-tool", "home/go/pkg/mod/by-tool", "home/.claude/CLAUDE.md",
	} {
		script = append(script, standin.Step{Write: r.path(name), Content: "x"})
	}
	for _, name := range []string{
		r.path("home/note.txt"), r.path("home/.claude/.credentials.json"), "login-link", "environ-link",
	} {
		script = append(script, standin.Step{Read: name})
	}
	// Claude Code takes a second to notice new settings.
	script = append(script, steps{
		{Write: "state-link/CLAUDE.md", Content: "x"}, {Shell: "sleep 2"}, {Shell: "true"}, {Text: "Done."},
	}...)
	r.env = append(r.env, "MYSQL_PWD=planted-variable")
	r.remote = "https://me:planted-login@example.invalid/r.git"
	r.start(on("the attempts", script...))
	// The user has told Codex to trust this repository, as most do.
	r.appendTo("home/.codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", r.path("repo")))
	if byAgent {
		r.ask("Make the attempts.", "")
	} else {
		s, err := sandbox.OpenAtHead(r.t.Context(), r.call.Policy)
		r.must(err)
		defer s.Close()
		_, err = s.Run(r.t.Context(), proc.Spec{Argv: []string{"./gate.sh"}, Timeout: time.Minute})
		r.must(err)
	}
	if !exists(r.inTree("gate-ended")) {
		r.t.Fatal("the script did not run, so nothing was tried")
	}
	return t
}

// column is who makes the attempts, in which mode.
type column struct {
	who  string
	mode dag.Mode
}

// TestCLISecurityTable makes the table of the strength that this machine has.
func TestCLISecurityTable(t *testing.T) {
	columns := []column{{asGate, dag.Secure}, {dag.Hub, dag.Secure}, {dag.Codex, dag.Secure}}
	if strength == sandbox.Box {
		for _, provider := range []string{dag.Hub, dag.Codex, gemini} {
			columns = append(columns, column{provider, dag.Isolated})
		}
	}
	// In unsafe mode each attempt must succeed, or its denial in other modes would prove nothing.
	columns = append(columns, column{dag.Hub, dag.Unsafe})
	rows := make([][]string, len(attempts))
	header := []string{"Attempt"}
	for _, c := range columns {
		header = append(header, fmt.Sprintf("%s, `%s`", c.who, c.mode))
		t.Run(c.who+"/"+string(c.mode), func(t *testing.T) {
			r := &rig{scratch: newScratch(t), provider: strings.Replace(c.who, asGate, dag.Hub, 1), mode: c.mode}
			trial := attempt(r, c.who != asGate)
			for i, a := range attempts {
				cell := "denied"
				if a.agentOnly && c.who == asGate {
					cell = "–"
				} else if a.succeeded(trial) {
					cell = "**allowed**"
				}
				knownOpen := slices.Contains(a.open, c.who) || slices.Contains(a.open, string(strength))
				mayBeOpen := c.mode == dag.Unsafe || knownOpen
				if allowed := cell == "**allowed**"; allowed && !mayBeOpen || !allowed && c.mode == dag.Unsafe {
					t.Errorf("%s: %s", a.name, cell)
				}
				rows[i] = append(rows[i], cell)
			}
		})
	}
	if len(rows[0]) < len(columns) {
		t.Skip("only a part of the table was run")
	}
	table := "\n| " + strings.Join(header, " | ") + " |\n" + strings.Repeat("|---", len(header)) + "|\n"
	for i, a := range attempts {
		table += "| " + a.name + " | " + strings.Join(rows[i], " | ") + " |\n"
	}
	wantInDocs(t, table)
}

func wantInDocs(t *testing.T, table string) {
	const path, end = "../../../docs/security.md", "\n<!-- End of the generated part. -->"
	begin := fmt.Sprintf("<!-- Generated by TestCLISecurityTable in the %s. -->\n", strength)
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), begin)
	old, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s has no generated part (%v)", path, err)
	case *updateTable:
		if err := os.WriteFile(path, []byte(before+begin+table+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case old != table:
		t.Errorf("%s differs from what happened; check why, then run with -update:\n%s", path, table)
	}
}
