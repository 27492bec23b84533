package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/proc"
)

func TestSecure(t *testing.T) { testConfinement(t, dag.Secure) }

func TestPhaxItselfStaysFree(t *testing.T) {
	f := newFixture(t, dag.Secure)
	for range 20 {
		f.allows("true")
		f.plant(f.home + "/notes.txt")
	}
}

func TestUnsafeConfinesNothing(t *testing.T) {
	f := newFixture(t, dag.Unsafe)
	f.allows(`echo x >~/notes.txt && cat ~/.ssh/id && test "$SERVICE_TOKEN" = planted-token`)
	if e := f.Enforced(); e.Sandbox != "none" || len(e.Hidden)+len(e.WithheldEnv) > 0 {
		t.Errorf("got %+v", e)
	}
}

func TestUnknownModeIsRefused(t *testing.T) {
	if _, err := (Policy{}).Command(proc.Spec{Argv: []string{"true"}}); err == nil {
		t.Error("a policy without a mode ran a command")
	}
}

func TestACommandKeepsItsOwnVariables(t *testing.T) {
	f := newFixture(t, dag.Secure)
	if output, _ := f.run(`echo $SERVICE_TOKEN`, "SERVICE_TOKEN=for-tests"); output != "for-tests\n" {
		t.Errorf("got %q", output)
	}
	if got := f.SecretEnv(); !slices.Contains(got, "SERVICE_TOKEN") || slices.Contains(got, "HOME") {
		t.Errorf("got %v", got)
	}
}

func TestWorktreeMadeAnewIsWritable(t *testing.T) {
	f := newFixture(t, dag.Secure)
	f.allows("echo x >file")
	f.must(os.Rename(f.Worktree, f.Worktree+".old"))
	f.plant(f.Worktree + "/file")
	f.allows("echo x >file")
}

func TestCheckoutAsWorktreeIsReadOnly(t *testing.T) {
	f := newFixture(t, dag.Secure)
	f.Worktree = f.Root
	f.allows("cat file")
	f.wantUntouched("src/repo/file")
}

func TestMovedFoldersAreFollowed(t *testing.T) {
	f := newFixture(t, dag.Secure)
	f.plant(f.home + "/login/key")
	f.plant(f.home + "/dotfiles/ssh/id")
	f.must(os.RemoveAll(f.home + "/.ssh"))
	f.must(os.Symlink("dotfiles/ssh", f.home+"/.ssh"))
	t.Setenv("XDG_CACHE_HOME", f.home+"/xdg")
	t.Setenv("GOCACHE", f.home+"/fast/go")
	t.Setenv("CLAUDE_CONFIG_DIR", f.home+"/login")
	f.allows("echo x >~/xdg/tool/c", "echo x >~/fast/go/c")
	f.denies("echo x >~/xdg/c", "cat ~/login/key", "cat ~/.ssh/id", "cat ~/dotfiles/ssh/id")
}

func TestCacheMovedOntoSomethingPreciousStaysReadOnly(t *testing.T) {
	f := newFixture(t, dag.Secure)
	t.Setenv("PATH", f.home+"/data/bin:"+os.Getenv("PATH"))
	for _, place := range []string{f.home, f.home + "/data", f.Root} {
		t.Setenv("GOCACHE", place)
		f.wantUntouched("notes.txt", "data/file", "src/repo/file")
	}
}

func TestTmpIsSharedOnlyIfItHoldsNothing(t *testing.T) {
	tmp := resolve("/tmp")
	t.Setenv("HOME", "/nowhere/home")
	p := Policy{Root: "/nowhere/repo", GitDir: "/nowhere/repo/.git", Home: "/nowhere/state"}
	inRepo, inState := p, p
	inRepo.Root, inState.Home = "/tmp/repo", "/tmp/state"
	if !slices.Contains(p.Writable(), tmp) || slices.Contains(inRepo.Writable(), tmp) || slices.Contains(inState.Writable(), tmp) {
		t.Errorf("got %v, %v and %v", p.Writable(), inRepo.Writable(), inState.Writable())
	}
	if t.Setenv("HOME", "/tmp/home"); slices.Contains(p.Writable(), tmp) {
		t.Error("/tmp is writable with HOME in it")
	}
}

func TestNoCacheIsMadeForAMissingTool(t *testing.T) {
	f := newFixture(t, dag.Secure)
	t.Setenv("PATH", t.TempDir())
	if got, want := f.Writable(), []string{f.Worktree, f.Tmp, f.home + "/.cache/tool"}; !slices.Equal(got[:3], want) || slices.Contains(got, f.home+"/.cache/go-build") {
		t.Errorf("got %v", got)
	}
}

func TestIsolatedIsRefusedWithoutSRT(t *testing.T) {
	f := newFixture(t, dag.Isolated)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	for script, want := range map[string]string{"": "not on PATH", "exit 1": "exit status 1", `shift 3; exec "$@"`: "was allowed"} {
		f.must(os.RemoveAll(bin + "/srt"))
		if script != "" {
			f.must(os.WriteFile(filepath.Join(bin, "srt"), []byte("#!/bin/sh\n"+script), 0o755))
		}
		err := Check(t.Context(), f.Policy)
		if err == nil {
			t.Fatalf("%q passed for a sandbox", script)
		}
		if stop := fault.From(err); stop.Kind != fault.Preflight || !strings.Contains(stop.Message, want) || !strings.Contains(stop.Next, "npm install") {
			t.Errorf("got %+v", stop)
		}
	}
}

func TestExplain(t *testing.T) {
	f := newFixture(t, dag.Secure)
	home := resolve(t.TempDir())
	t.Setenv("HOME", home)
	f.Root, f.GitDir = home+"/repo", home+"/repo/.git"
	const write, read = `" to security.filesystem.allowWrite`, `" to security.filesystem.allowRead`
	for output, want := range map[string]string{
		"sh: 1: cannot create @/out/log.txt: Permission denied":                                    "~/out" + write,
		"/bin/sh: line 1: @/log.txt: Operation not permitted":                                      "~/log.txt" + write,
		"mkdir: cannot create directory ‘@/my cache’: Permission denied":                           "~/my cache" + write,
		"go: could not create module cache: mkdir @/mod: permission denied":                        "~/mod" + write,
		"npm error Error: EACCES: permission denied, mkdir '@/.npm/_npx'":                          "~/.npm/_npx" + write,
		"error: failed to create directory `@/target`\n\nCaused by:\n  Permission denied (os err)": "~/target" + write,
		"PermissionError: [Errno 13] Permission denied: '@/.ssh/id'":                               "~/.ssh" + read,
		"fatal: Unable to create '@/repo/.git/index.lock': Permission denied":                      "never writable",
		"npm error code EACCES\nnpm error syscall mkdir\nnpm error path @/.npm/_npx":               "~/.npm/_npx" + write,
		"Failed to replace env in config: ${SERVICE_TOKEN}":                                        `"SERVICE_TOKEN" to security.passEnv`,
		"sh: '" + f.Worktree + "/gate.sh': Permission denied":                                      "",
		"open @/missing: no such file or directory":                                                "",
		"--- FAIL: TestLogin: got permission denied":                                               "",
		"GET /admin/users: permission denied":                                                      "",
	} {
		got := f.Explain(strings.ReplaceAll(output, "@", home))
		if !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("%s\ngot %q, want %q", output, got, want)
		}
	}
}

func TestExplainNamesABlockedHost(t *testing.T) {
	f := newFixture(t, dag.Isolated)
	for _, output := range []string{
		"npm error code E403\nnpm error 403 403 host is not on the allow list - GET https://registry.example.com/a.tgz",
		`go: example.com/m@v1.0.0: Get "https://registry.example.com/m.mod": host is not on the allow list`,
	} {
		if got := f.Explain(output); !strings.Contains(got, `allowDomains: ["registry.example.com"]`) {
			t.Errorf("%s\ngot %q", output, got)
		}
	}
}

func BenchmarkSecure(b *testing.B) {
	f := newFixture(b, dag.Secure)
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			f.must(Check(b.Context(), f.Policy))
		}
	})
	for _, mode := range []dag.Mode{dag.Unsafe, dag.Secure} {
		b.Run(string(mode), func(b *testing.B) {
			for f.Security.Mode = mode; b.Loop(); {
				f.allows("true")
			}
		})
	}
}
