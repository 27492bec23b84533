package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for phax, and for setsid, which macOS lacks.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "as-phax":
		dir, _ := os.Getwd()
		spec := Spec{Argv: []string{"sh", "-c", strays() + "sleep 60"}, Env: Environ(), Owner: dir}
		spec.Start = Restricted(func() error { return nil }) // so that no parent-death signal helps
		spec.Scratch = []string{filepath.Join(dir, scratchName)}
		_ = os.MkdirAll(filepath.Join(spec.Scratch[0], "inner"), 0o700)
		_, _ = Run(context.Background(), spec)
	case "as-daemon":
		_, _ = syscall.Setsid()
		f, _ := os.OpenFile("pids", os.O_APPEND|os.O_WRONLY, 0)
		_, _ = f.WriteString(strconv.Itoa(os.Getpid()) + "\n")
		time.Sleep(time.Minute)
	default:
		m.Run()
	}
}

const strayCount, scratchName = 4, "scratch\nfolder 1"

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// strays starts a script that leaves children of every kind, all holding its output.
func strays() string {
	self, _ := os.Executable()
	bare := ""
	if runtime.GOOS == "linux" {
		bare = "env -i"
	}
	return `sleep 60 & echo $! >>pids
		(env -i /bin/sleep 60 & echo $! >>pids)
		('` + self + `' as-daemon &)
		(` + bare + ` '` + self + `' as-daemon &)
		until test "$(wc -l <pids)" -ge 4; do sleep 0.01; done; echo ready; `
}

func strayIDs(dir string) []int {
	text, _ := os.ReadFile(filepath.Join(dir, "pids"))
	var pids []int
	for word := range strings.FieldsSeq(string(text)) {
		pid, _ := strconv.Atoi(word)
		pids = append(pids, pid)
	}
	return pids
}

func running(t *testing.T, pids []int) []int {
	table, err := processes(0, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(slices.Clone(pids), func(pid int) bool {
		return !slices.ContainsFunc(table, func(p process) bool { return p.pid == pid && !p.zombie })
	})
}

func wantGone(t *testing.T, dir string) {
	t.Helper()
	pids := strayIDs(dir)
	if left := running(t, pids); len(pids) != strayCount || len(left) > 0 {
		t.Errorf("of %v, %v are still running", pids, left)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 20*time.Second {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestNothingOutlivesSuccess(t *testing.T) {
	for name, rest := range map[string]string{"short": "true", "long": "sleep 0.6", "output closed": "true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec := shell(t, strays()+rest)
			if name == "output closed" {
				spec.Argv[2] = "exec >/dev/null 2>&1; " + spec.Argv[2]
			}
			spec.Timeout = 30 * time.Second
			if got := mustRun(t, spec); got != (Exit{}) {
				t.Errorf("got %+v", got)
			}
			wantGone(t, spec.Dir)
		})
	}
}

func TestNothingOutlivesCancellation(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	spec := shell(t, "trap '' TERM; "+strays()+"sleep 60")
	spec.Stdout = onOutput(cancel)
	if _, err := Run(ctx, spec); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantGone(t, spec.Dir)
}

func startPhax(t *testing.T) *exec.Cmd {
	self, _ := os.Executable()
	phax := exec.Command(self, "as-phax")
	phax.Dir, phax.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setpgid: true}
	if err := phax.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = phax.Process.Kill(), phax.Wait() })
	eventually(t, "the children run", func() bool { return len(running(t, strayIDs(phax.Dir))) == strayCount })
	return phax
}

func TestNothingOutlivesAKilledPhax(t *testing.T) {
	t.Parallel()
	phax := startPhax(t)
	scratch := filepath.Join(phax.Dir, scratchName)
	if !exists(scratch) {
		t.Fatal("there is no scratch folder")
	}
	if err := syscall.Kill(-phax.Process.Pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the children are gone", func() bool { return len(running(t, strayIDs(phax.Dir))) == 0 })
	eventually(t, "only the scratch folder is gone", func() bool { return !exists(scratch) && exists(phax.Dir) })
}

func TestSweepEndsOnlyTheOwnersTree(t *testing.T) {
	t.Parallel()
	phax, other := startPhax(t), startPhax(t)
	// Stopped, phax neither ends its tree nor wakes its watchdog.
	if err := errors.Join(phax.Process.Signal(syscall.SIGSTOP), Sweep(phax.Dir)); err != nil {
		t.Fatal(err)
	}
	wantGone(t, phax.Dir)
	if left := running(t, strayIDs(other.Dir)); len(left) != strayCount {
		t.Errorf("of another owner's children, only %v are left", left)
	}
}

func TestOtherChildrenAreLeftAlone(t *testing.T) {
	t.Parallel()
	git := exec.Command("sh", "-c", "read line; exit 7")
	git.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, _ := git.StdinPipe()
	spec := shell(t, strays()+"sleep 0.1")
	spec.Stdout = onOutput(func() { _ = git.Start() })
	mustRun(t, spec)
	_, _ = input.Close(), git.Wait()
	if code := git.ProcessState.ExitCode(); code != 7 {
		t.Errorf("exit status %d", code)
	}
}
