//go:build cli

package sandbox

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"phax.dev/phax/eval/dag"
)

func TestCLIIsolated(t *testing.T) {
	// /tmp is private only if the home folder is elsewhere.
	for _, dir := range []string{"/tmp", "/var/tmp"} {
		t.Run(dir, func(t *testing.T) {
			t.Setenv("TMPDIR", dir)
			t.Run("commands", func(t *testing.T) { testConfinement(t, dag.Isolated) })
			t.Run("agent", testJail)
		})
	}
}

func TestCLIIsolatedHasItsOwnTmp(t *testing.T) {
	t.Setenv("TMPDIR", "/var/tmp")
	f := newFixture(t, dag.Isolated)
	others, err := os.MkdirTemp("/tmp", "")
	f.must(err)
	defer func() { _ = os.RemoveAll(others) }()
	f.allows("mkdir " + others + " && echo x >" + others + "/file")
	if entries, _ := os.ReadDir(others); len(entries) > 0 {
		t.Errorf("%v was written to the real /tmp", entries)
	}
}

func TestCLIIsolatedHidesHomeAndLeavesNothingBehind(t *testing.T) {
	f := newFixture(t, dag.Isolated)
	f.must(Check(t.Context(), f.Policy))
	f.denies(`grep -qs planted ~/notes.txt ~/src/repo/file ~/.phax/config.cue ~/.phax/pool/1/file`)
	if output, _ := f.run("cat ~/notes.txt"); !strings.Contains(f.Explain(output), `"~/notes.txt" to security.filesystem.allowRead`) {
		t.Errorf("no explanation for %s", output)
	}
	if output, _ := f.run("ls -A"); output != "file\n" {
		t.Errorf("the worktree holds %q", output)
	}
	if left, _ := os.ReadDir(f.Vault()); len(left) != 1 {
		t.Errorf("%v is left", left)
	}
}

func TestCLIIsolatedTakesArgumentsAndVariablesAsTheyAre(t *testing.T) {
	f := newFixture(t, dag.Isolated)
	const odd = "a 'b' \"c\" $(d) `e` ! * \\\nf"
	// If srt itself were given this, it would fail to load the file.
	spec := f.spec(`printf '%s|' "$0" "$1" "$2" "$ODD" "$NODE_OPTIONS"; cat`, "ODD="+odd, "NODE_OPTIONS=--require ./agent.js")
	spec.Argv, spec.Stdin = append(spec.Argv, odd, "", "--debug"), strings.NewReader("input")
	spec, err := f.Command(spec)
	f.must(err)
	if got, _ := f.start(spec); got != odd+"||--debug|"+odd+"|--require ./agent.js|input" {
		t.Errorf("got %q", got)
	}
}

func testJail(t *testing.T) {
	f := newFixture(t, dag.Isolated)
	var listedHits, otherHits atomic.Int32
	listen := func(hits *atomic.Int32) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
		t.Cleanup(server.Close)
		return server
	}
	listed, other := listen(&listedHits), listen(&otherHits)
	f.plant(f.home + "/.claude/settings.json")
	spec, err := f.Jail(f.spec(fmt.Sprintf(`
		curl -fsS %s; curl -fsS %s; curl -sS --noproxy '*' %[2]s
		echo x >~/.claude/session; echo x >~/.claude/settings.json; echo x >~/.claude/hooks
		cat ~/data/file ~/.ssh/id; echo $SERVICE_TOKEN`, listed.URL, other.URL)), Needs{
		Write: []string{f.home + "/.claude"}, Read: []string{f.home + "/data"},
		ReadOnly: []string{f.home + "/.claude/settings.json", f.home + "/.claude/hooks"},
		Domains:  []string{listed.Listener.Addr().String()},
	})
	f.must(err)
	output, _ := f.start(spec)
	if listedHits.Load() != 1 || otherHits.Load() != 0 || strings.Count(output, "planted\n") != 1 || !strings.Contains(output, "planted-token") {
		t.Errorf("%d and %d requests; output:\n%s", listedHits.Load(), otherHits.Load(), output)
	}
	settings, _ := os.ReadFile(f.home + "/.claude/settings.json")
	if entries, _ := os.ReadDir(f.home + "/.claude"); len(entries) != 2 || entries[0].Name() != "session" || string(settings) != "planted\n" {
		t.Errorf("got %v, with settings %q", entries, settings)
	}
	if !strings.Contains(f.Explain(output), "allowDomains") {
		t.Errorf("no explanation for:\n%s", output)
	}
}
