package histories

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	histories = flag.Uint64("histories", 5, "the number of histories to draw")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first history")
	replay    = flag.String("replay", "", "the steps of one history to play, as a failure prints them")
	shrink    = flag.Bool("shrink", false, "leave out the steps that a failure does not need")
	keep      = flag.Bool("keep", false, "keep the folder of each history")
	program   = flag.String("phax", "", "the program to test, instead of a build of this source")
)

func TestMain(m *testing.M) {
	if os.Getenv(agentVariable) != "" {
		actAsAgent()
		return
	}
	os.Exit(m.Run())
}

func TestHistories(t *testing.T) {
	programs := installPrograms(t)
	if *replay != "" {
		steps, err := parseSteps(*replay)
		if err != nil {
			t.Fatal(err)
		}
		report(t, play(t, programs, replaying(steps)))
		return
	}
	total := tally{seen: map[string]int{}}
	t.Cleanup(func() { total.report(t) })
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			h := play(t, programs, drawing(seed))
			total.add(h)
			report(t, h)
		})
	}
}

// play carries out a script in a new project, up to the first failure.
func play(t *testing.T, programs string, script func(*history)) (h *history) {
	dir, err := os.MkdirTemp("", "history-")
	if err != nil {
		t.Fatal(err)
	}
	h = newHistory(dir, programs)
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case *failure:
			h.failure = stop
		default:
			panic(stop)
		}
		if *keep {
			h.tell("the project is kept in %s", dir)
		} else if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	}()
	h.create()
	script(h)
	return h
}

func report(t *testing.T, h *history) {
	if h.failure == nil {
		if *replay != "" {
			t.Log("\n" + strings.Join(h.story, "\n"))
		}
		return
	}
	if *shrink {
		h = shortest(t, h)
	}
	const again = "go test ./cmd/internal/histories -run Histories -replay '%s'    # add -shrink or -keep"
	detail := strings.ReplaceAll(h.failure.detail, "\x00", `\0`)
	t.Errorf("%s\n\n%s\n\n%s\n\nTo play it again:\n"+again,
		h.failure.rule, strings.Join(h.story, "\n"), detail, formatSteps(h.steps))
}

// shortest leaves out stretches of steps, down to single ones, for as long as the same rule is broken.
func shortest(t *testing.T, h *history) *history {
	for _, stretch := range []int{8, 4, 2, 1, 1} {
		for end := len(h.steps) - 1; end > 0; end = min(end-stretch, len(h.steps)-1) {
			fewer := slices.Delete(slices.Clone(h.steps), max(0, end-stretch), end)
			shorter := play(t, h.programs, replaying(fewer))
			if shorter.failure != nil && shorter.failure.rule == h.failure.rule {
				h = shorter
			}
		}
	}
	return h
}

// installPrograms returns a folder with phax, the agent CLI, and the scripts that kill phax.
// All histories share it: a program that is written while other tests fork can fail to start as "busy".
func installPrograms(t *testing.T) string {
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	check(err)
	git, err := exec.LookPath("git")
	check(err)
	check(os.Mkdir(filepath.Join(dir, tickingFolder), 0o755))
	for name, script := range map[string]string{
		"claude":               fmt.Sprintf(`%s=1 exec '%s' "$@"`, agentVariable, self),
		"tick":                 tickScript,
		tickingFolder + "/git": fmt.Sprintf(`tick && exec '%s' "$@"`, git),
	} {
		check(os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	phax := filepath.Join(dir, "phax")
	if *program != "" {
		check(os.Symlink(*program, phax))
		return dir
	}
	// go test reuses a pass until a file that the test has looked at changes, and it does not see the build's.
	for _, folder := range []string{"cmd", "cue", "eval", "exec", "providers", "schemas"} {
		check(filepath.WalkDir("../../../"+folder, func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", phax, "phax.dev/phax/cmd/phax")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}
