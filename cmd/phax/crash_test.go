package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/state"
)

var crashes = flag.Int("crashes", 6, "the number of seeded moments at which TestCrash kills phax")

// crashSite is a copy of the crash project, with its own HOME.
type crashSite struct {
	t   *testing.T
	dir string
}

func newCrashSite(t *testing.T, mode dag.Mode) crashSite {
	s := crashSite{t, t.TempDir()}
	project, err := txtar.ParseFile("../../testdata/crash/project.txtar")
	if err == nil {
		err = txtar.Write(project, s.dir)
	}
	if err == nil {
		err = prepareHome(s.dir, fmt.Sprintf("security: profile: %q\n", mode))
	}
	if err != nil {
		t.Fatal(err)
	}
	s.run("sh", "-c", "git init -q && git add -A && git commit -qm base")
	return s
}

func (s crashSite) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = filepath.Join(s.dir, "repo")
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + filepath.Join(s.dir, "home"),
		"WORK=" + s.dir,
		"GIT_CONFIG_NOSYSTEM=1",
	}
	return cmd
}

func (s crashSite) run(argv ...string) string {
	s.t.Helper()
	out, err := s.command(argv...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return string(out)
}

// journal returns the whole lines of the run's journal.
func (s crashSite) journal() []byte {
	paths, _ := filepath.Glob(filepath.Join(s.dir, "home/.phax/repos/*/runs/p/journal.jsonl"))
	if len(paths) == 0 {
		return nil
	}
	text, _ := os.ReadFile(paths[0])
	return text[:bytes.LastIndexByte(text, '\n')+1]
}

func (s crashSite) events() int { return bytes.Count(s.journal(), []byte("\n")) }

func (s crashSite) awaitEvents(count int) {
	deadline := time.Now().Add(time.Minute)
	for s.events() < count {
		if time.Now().After(deadline) {
			s.t.Errorf("the run never reached event %d", count)
			return
		}
		time.Sleep(500 * time.Microsecond)
	}
}

// progress returns the agent calls that the journal knows to have finished, and the last step that it saw begin.
func (s crashSite) progress() (finished []string, last state.Step) {
	steps := map[string]state.Step{}
	// A join's calls are made in the name of the phase that needs it.
	phases := map[string]string{"left+right": "bottom"}
	for line := range bytes.Lines(s.journal()) {
		var entry struct{ Signal state.Signal }
		if err := json.Unmarshal(line, &entry); err != nil {
			s.t.Fatal(err)
		}
		switch e := entry.Signal.Event.(type) {
		case state.StepStarted:
			last = e.Step
		case state.CallStarted:
			steps[entry.Signal.Node] = e.Step
			last = e.Step
		case state.CallFinished:
			node := entry.Signal.Node
			finished = append(finished, fmt.Sprintf("%s.%s", cmp.Or(phases[node], node), steps[node]))
		}
	}
	return finished, last
}

// survivors returns the processes that were started for this site, once they have had time to end.
func (s crashSite) survivors() (found []string) {
	for range 300 {
		found = nil
		environs, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range environs {
			if env, _ := os.ReadFile(path); bytes.Contains(env, []byte("WORK="+s.dir+"\x00")) {
				name, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
				found = append(found, string(name))
			}
		}
		if len(found) == 0 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return found
}

// TestCrash kills phax with SIGKILL and resumes. A moment is a number of journal
// events and a delay after it, which spreads the kills over the steps on any machine.
func TestCrash(t *testing.T) {
	reference := newCrashSite(t, dag.Secure)
	reference.run("phax", "run", "plans/p.cue")
	wantTree := reference.run("git", "rev-parse", "phax/p^{tree}")
	events := reference.events()

	var mu sync.Mutex
	hits := map[state.Step]int{}
	t.Cleanup(func() {
		t.Logf("kills by the last step begun: %v", hits)
		for _, step := range []state.Step{
			state.Checkout, state.Setup, state.Work, state.Gates, state.Fix, state.Merge, state.Commit,
		} {
			if *crashes >= 200 && hits[step] == 0 {
				t.Errorf("no kill came during %s", step)
			}
		}
	})
	for seed := range uint64(*crashes) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			mode := []dag.Mode{dag.Secure, dag.Secure, dag.Unsafe}[seed%3]
			s := newCrashSite(t, mode)
			random := rand.New(rand.NewPCG(seed, 0))
			after := random.IntN(events)
			delay := time.Duration(random.Float64() * random.Float64() * float64(20*time.Millisecond))
			victim := s.command("phax", "run", "plans/p.cue")
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			s.awaitEvents(after)
			time.Sleep(delay)
			_ = victim.Process.Kill()
			_ = victim.Wait()

			finished, step := s.progress()
			mu.Lock()
			hits[step]++
			mu.Unlock()
			// Half the runs go on by resume, and half by being run again.
			if seed%2 == 0 && len(s.journal()) > 0 {
				s.run("phax", "resume", "p")
			} else {
				s.run("phax", "run", "plans/p.cue")
			}
			if tree := s.run("git", "rev-parse", "phax/p^{tree}"); tree != wantTree {
				t.Errorf("killed during %s, the result differs:\n%s", step, s.run("git", "ls-tree", "phax/p"))
			}
			logged, _ := os.ReadFile(filepath.Join(s.dir, "calls"))
			calls := slices.Sorted(strings.FieldsSeq(string(logged)))
			for _, call := range finished {
				if i := slices.Index(calls, call); i+1 < len(calls) && calls[i+1] == call {
					t.Errorf("killed during %s, the finished call %s was made again", step, call)
				}
			}
			if left := s.survivors(); len(left) > 0 {
				t.Errorf("killed during %s, processes were left: %q", step, left)
			}
			if dirty := s.run("git", "status", "--porcelain", "--ignored"); dirty != "" {
				t.Errorf("the checkout was touched:\n%s", dirty)
			}
		})
	}
}
