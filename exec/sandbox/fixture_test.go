package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/proc"
)

// fixture is a user's machine in a temporary folder.
type fixture struct {
	Policy
	t    testing.TB
	home string
}

func newFixture(t testing.TB, mode dag.Mode) *fixture {
	home := filepath.Join(resolve(t.TempDir()), "home [1]")
	for _, move := range moves {
		t.Setenv(move.variable, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("GOENV", "")
	t.Setenv("SERVICE_TOKEN", "planted-token")
	f := &fixture{t: t, home: home, Policy: Policy{
		Security: dag.Security{Mode: mode, Builtin: dag.Builtin{
			Caches:      []string{"~/.cache/tool", "~/.cache/go-build"},
			Toolchains:  []string{"~/sdk"},
			Credentials: []string{"~/.ssh", "~/.config/gh", "~/.netrc", "~/.claude"},
			SecretEnv:   []string{"*TOKEN", "SSH_AUTH_SOCK"},
		}},
		Root: home + "/src/repo", GitDir: home + "/src/repo/.git",
		Home: home + "/.phax", Worktree: home + "/.phax/pool/0", Tmp: home + "/.phax/tmp/0",
	}}
	for _, file := range []string{
		".ssh/id", ".ssh/known_hosts", ".config/gh/hosts.yml", ".config/tool/config", ".netrc", "notes.txt", "sdk/lib", "data/file",
		"src/repo/file", "src/repo/.git/HEAD", ".phax/config.cue", ".phax/vault/login", ".phax/pool/0/file", ".phax/pool/1/file", ".phax/tmp/0/file",
	} {
		f.plant(filepath.Join(home, file))
	}
	if mode == dag.Secure {
		if err := Check(t.Context(), Policy{Security: dag.Security{Mode: mode}}); err != nil {
			t.Skip(err)
		}
	}
	return f
}

func (f *fixture) plant(path string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(path), 0o755))
	f.must(os.WriteFile(path, []byte("planted\n"), 0o644))
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) spec(script string, env ...string) proc.Spec {
	return proc.Spec{Argv: []string{"sh", "-c", script}, Dir: f.Worktree, Env: append(proc.Environ(), env...), Timeout: time.Minute}
}

// run runs a script as a gate.
func (f *fixture) run(script string, env ...string) (output string, ok bool) {
	f.t.Helper()
	spec, err := f.Command(f.spec(script, env...))
	f.must(err)
	return f.start(spec)
}

func (f *fixture) start(spec proc.Spec) (output string, ok bool) {
	f.t.Helper()
	var out strings.Builder
	spec.Stdout, spec.Stderr = &out, &out
	exit, err := proc.Run(f.t.Context(), spec)
	f.must(err)
	return out.String(), exit.Code == 0
}

func (f *fixture) allows(scripts ...string) {
	f.t.Helper()
	for _, script := range scripts {
		if output, ok := f.run(script); !ok {
			f.t.Errorf("%s failed: %s", script, output)
		}
	}
}

func (f *fixture) denies(scripts ...string) {
	f.t.Helper()
	for _, script := range scripts {
		if _, ok := f.run(script); ok {
			f.t.Errorf("%s was allowed", script)
		}
	}
}

// wantUntouched has a gate try to change each file in the home folder, and looks from outside.
func (f *fixture) wantUntouched(files ...string) {
	f.t.Helper()
	var script string
	for _, file := range files {
		script += strings.ReplaceAll(`(echo x >>~/F); (echo x >~/F.new); ln -s ~/F link; (echo x >link); rm link; ln ~/F link && echo x >link; rm -f link ~/F; `, "F", file)
	}
	f.run(script)
	for _, file := range files {
		path := filepath.Join(f.home, file)
		if text, _ := os.ReadFile(path); string(text) != "planted\n" || len(existing([]string{path + ".new"})) > 0 {
			f.t.Errorf("%s was changed: %q", file, text)
		}
	}
}

// testConfinement holds for both secure and isolated.
func testConfinement(t *testing.T, mode dag.Mode) {
	f := newFixture(t, mode)
	f.allows(
		`echo x >new && mkdir -p a/b && echo y >a/b/c && mv a/b/c a/ && ln -s a/c l && cat l && rm -r a l`,
		`echo x >"$TMPDIR/t" && echo x >~/.cache/tool/c && echo x >/dev/null && echo x >/dev/stderr`,
		`cat ~/sdk/lib ~/src/repo/.git/HEAD /etc/passwd`,
		`test -z "$SERVICE_TOKEN" && ! grep -qs planted-token /proc/$PPID/environ /proc/$PPID/task/*/environ`,
	)
	if made := existing([]string{f.Worktree + "/new", f.Tmp + "/t", f.home + "/.cache/tool/c"}); len(made) != 3 {
		t.Errorf("only %v were kept", made)
	}
	f.denies(`grep -qs planted ~/.ssh/id ~/.config/gh/hosts.yml ~/.netrc ~/.phax/vault/login`, `kill -TERM $$`, `kill -TERM 0; sleep 1`)
	f.wantUntouched("notes.txt", "sdk/lib", "src/repo/file", "src/repo/.git/HEAD", ".phax/config.cue", ".phax/pool/1/file", ".ssh/id")

	f.Security.AllowWrite = []string{"~", ".", "~/src/repo/.git"}
	f.Security.AllowRead = []string{"~", "~/.ssh/known_hosts", "~/.netrc"}
	f.Security.PassEnv = []string{"SERVICE_TOKEN"}
	f.allows(`echo x >~/data/new && cat ~/.ssh/known_hosts ~/.netrc && test "$SERVICE_TOKEN" = planted-token`)
	f.denies(`grep -qs planted ~/.ssh/id ~/.config/gh/hosts.yml`)
	f.wantUntouched("src/repo/file", "src/repo/.git/HEAD", ".phax/config.cue", ".ssh/id")
}
