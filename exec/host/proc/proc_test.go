package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func shell(t testing.TB, script string) Spec {
	dir := t.TempDir()
	return Spec{Argv: []string{"sh", "-c", script}, Dir: dir, Env: Environ(), Owner: dir}
}

func mustRun(t testing.TB, spec Spec) Exit {
	t.Helper()
	exit, err := Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return exit
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// onOutput returns a writer that calls f at the first write.
func onOutput(f func()) io.Writer {
	f = sync.OnceFunc(f)
	return writerFunc(func(p []byte) (int, error) { f(); return len(p), nil })
}

func TestEndings(t *testing.T) {
	const short = 200 * time.Millisecond
	for name, c := range map[string]struct {
		script        string
		timeout, idle time.Duration
		want          Exit
	}{
		"status":            {script: "exit 3", want: Exit{3, Exited}},
		"signal":            {script: "kill -9 $$", want: Exit{137, Exited}},
		"hang":              {script: "sleep 60", timeout: short, want: Exit{143, TimedOut}},
		"exit 0 on SIGTERM": {script: "trap 'exit 0' TERM; sleep 60 & wait", timeout: short, want: Exit{143, TimedOut}},
		"deaf":              {script: "trap '' TERM; sleep 60", timeout: time.Second, want: Exit{137, TimedOut}},
		"silent":            {script: "echo; sleep 60", idle: short, want: Exit{143, Idle}},
		"slow but talking":  {script: "for i in 1 2 3 4 5 6 7 8; do echo >&2; sleep 0.2; done", idle: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec := shell(t, c.script)
			spec.Timeout, spec.Idle = c.timeout, c.idle
			if got := mustRun(t, spec); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestLingeringAfterDoneIsSuccess(t *testing.T) {
	t.Parallel()
	done := make(chan struct{})
	spec := shell(t, "echo result; sleep 60")
	spec.Done, spec.Stdout = done, onOutput(func() { close(done) })
	if got := mustRun(t, spec); got != (Exit{0, Lingered}) {
		t.Errorf("got %+v", got)
	}
}

func TestOneWriterKeepsTheOrder(t *testing.T) {
	var out strings.Builder
	spec := shell(t, "echo 1; echo 2 >&2; echo 3")
	spec.Stdout, spec.Stderr = &out, &out
	mustRun(t, spec)
	if out.String() != "1\n2\n3\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestLargeInputArrivesWhole(t *testing.T) {
	prompt := strings.Repeat("0123456789abcde\n", 1<<16)
	var out strings.Builder
	spec := shell(t, "cat")
	spec.Stdin, spec.Stdout = strings.NewReader(prompt), &out
	mustRun(t, spec)
	if out.String() != prompt {
		t.Errorf("got %d of %d bytes", out.Len(), len(prompt))
	}
	spec = shell(t, "true")
	spec.Stdin = strings.NewReader(prompt)
	if got := mustRun(t, spec); got.Code != 0 {
		t.Errorf("unread input: got %+v", got)
	}
}

func TestSlowWriterLosesNothing(t *testing.T) {
	t.Parallel()
	total := 0
	spec := shell(t, "echo; sleep 0.1; head -c 50000 /dev/zero")
	spec.Stdout = writerFunc(func(p []byte) (int, error) {
		time.Sleep(3 * flushGrace)
		total += len(p)
		return len(p), nil
	})
	mustRun(t, spec)
	if total != 50001 {
		t.Errorf("got %d bytes", total)
	}
}

func TestFailingWriterStopsTheProcess(t *testing.T) {
	spec := shell(t, "echo; sleep 60")
	spec.Stdout = writerFunc(func([]byte) (int, error) { return 0, syscall.ENOSPC })
	if _, err := Run(t.Context(), spec); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestFailedStartCleansUp(t *testing.T) {
	refused := errors.New("refused")
	for want, spec := range map[error]Spec{
		exec.ErrNotFound: {Argv: []string{"sh"}, Env: []string{"PATH=" + t.TempDir()}},
		refused:          {Argv: []string{"/bin/sh"}, Start: Restricted(func() error { return refused })},
		context.Canceled: {Argv: []string{"/bin/sh"}},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		if errors.Is(want, context.Canceled) {
			cancel()
		}
		spec.Scratch = []string{t.TempDir()}
		if _, err := Run(ctx, spec); !errors.Is(err, want) || exists(spec.Scratch[0]) {
			t.Errorf("got %v, with the folder left: %t; want %v", err, exists(spec.Scratch[0]), want)
		}
		cancel()
	}
}

func TestLookPath(t *testing.T) {
	dir := t.TempDir()
	tool := filepath.Join(dir, "bin", "tool")
	err := errors.Join(
		os.Mkdir(filepath.Dir(tool), 0o755),
		os.WriteFile(tool, nil, 0o755),
		os.WriteFile(tool+".txt", nil, 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	for name, path := range map[string]string{"tool": "/nowhere:bin", "bin/tool": "", "./bin/tool": "", tool: ""} {
		if got, err := LookPath(name, dir, []string{"PATH=/usr/bin", "PATH=" + path}); got != tool {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := LookPath("bin/tool.txt", dir, nil); err == nil || errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a file that is not executable: got %v", err)
	}
}

func TestEnvironKeepsLogins(t *testing.T) {
	for name, kept := range map[string]bool{
		"GIT_DIR": false, "GIT_INDEX_FILE": false, "CLAUDECODE": false, "CODEX_THREAD_ID": false,
		"GIT_CONFIG_GLOBAL": true, "CLAUDE_CODE_OAUTH_TOKEN": true, "CODEX_HOME": true,
	} {
		t.Setenv(name, "x")
		if got := Getenv(Environ(), name) == "x"; got != kept {
			t.Errorf("%s: kept is %t", name, got)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	b.Run("os/exec", func(b *testing.B) {
		for b.Loop() {
			if _, err := exec.Command("true").CombinedOutput(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("proc", func(b *testing.B) {
		spec := Spec{Argv: []string{"true"}, Env: Environ()}
		for b.Loop() {
			mustRun(b, spec)
		}
	})
}
