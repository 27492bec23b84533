package runner_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

var histories = flag.Int("histories", 16, "how many seeded histories of a node to draw")

// The work appends, so that a call that is made twice shows in the result.
const lifeAgent = `
case $PHAX_STEP in work) echo begun >draft ;; esac
if test -e "$dir/hang"; then progress 0; exec sleep 600; fi
case $PHAX_STEP.$prompt in
work.*'Use blue.'*) ;;
work.*'Ask before'*) reply '## Decision needed\nWhich colour?' ;;
esac
case $PHAX_STEP in
work) cat "$dir/prompt" >>work; echo phase >>shared ;;
merge) { git show HEAD:shared; echo phase; } >shared ;;
fix) if test -e "$dir/can-fix"; then echo fixed >>"$(cat "$dir/can-fix")"; fi ;;
esac`

// life is one phase in a real repository, beside its model. Each method does the same to both.
type life struct {
	*project
	model
	question state.Question
	// kept is the worktree of the last run, if that run failed.
	kept string
	// onlyInWorktree says that the worktree may hold work that no ref does: a mend, or a call's change at a crash.
	onlyInWorktree bool
	// cutShort says, for each prompt, that its last run was stopped.
	cutShort [len(prompts)]bool
	// workIDs holds the work id of each prompt's last result.
	workIDs [len(prompts)]string
	forces  int
}

func newLife(t *testing.T) *life {
	t.Parallel()
	return &life{project: newProject(t, lifeAgent, input{}.files()), model: model{canFix: true}}
}

func (l *life) moveBase() {
	l.input.other++
	l.base = l.Commit(l.input.files())
}

func (l *life) moveBaseIntoConflict() {
	l.input.shared++
	l.base = l.Commit(l.input.files())
}

func (l *life) changeGate() { l.gate.version++ }

func (l *life) reddenGate() {
	l.changeGate()
	l.gate.demand = fmt.Sprint("demand-", l.gate.version)
}

func (l *life) changePrompt(to int) {
	l.prompt = to
	l.question = state.Question{}
	l.kept = ""
}

func (l *life) forceWork() {
	l.forces++
	l.force = fmt.Sprint("force-", l.forces)
	l.question = state.Question{}
	l.answered = false
	l.kept = ""
}

func (l *life) answer() {
	l.question.Answer = "Use blue."
	l.answered = true
}

// mend has a person make the gate green in the kept worktree.
func (l *life) mend() {
	files := gittest.Files{l.gate.demand: "mended\n"}
	gittest.Write(l.t, l.kept, files)
	maps.Copy(l.definitions[l.prompt].unfinished.repairs, files)
	l.onlyInWorktree = true
}

func (l *life) deleteState() {
	gittest.Check(l.t, os.RemoveAll(l.home))
	l.kept = ""
}

// passes is the file in which the gate notes each content that it has passed.
func (l *life) passes() string {
	return filepath.Join(l.agent.Dir, fmt.Sprint("passes-", l.gate.version))
}

func (l *life) currentJob() *work.Job {
	job := l.job("phase", state.AgentPhase)
	job.Node.Force = l.force
	job.Node.Question = l.question
	job.Phase.Prompt = prompts[l.prompt]
	script := fmt.Sprintf(`test -e ./%s; { grep '' *; echo; } >>%s`, l.gate.demand, dag.Quote(l.passes()))
	job.Plan.Gates = []dag.Gate{shellGate("LC_ALL=C; " + script)}
	return job
}

func (l *life) instructAgent(hang bool) {
	files := gittest.Files{"prompt": prompts[l.prompt] + "\n", "hang": gittest.Removed, "can-fix": gittest.Removed}
	if hang {
		files["hang"] = ""
	}
	if l.canFix {
		files["can-fix"] = l.gate.demand
	}
	gittest.Write(l.t, l.agent.Dir, files)
}

// runUntil runs the phase, and holds what happens to the model's forecast.
func (l *life) runUntil(at stop) (stopped bool) {
	l.t.Helper()
	want := l.predict()
	l.instructAgent(at.InCall)
	events, crashed := l.run(l.currentJob(), at)
	last := events[len(events)-1]
	var calls []state.Step
	for _, call := range l.agent.TakeCalls() {
		calls = append(calls, state.Step(strings.TrimPrefix(call, "phase.")))
	}
	l.t.Logf("run %+v: calls %v, events %s", at, calls, names(events))

	// A fix that changes nothing ends the run, unless it was resumed: then one more is tried.
	if l.cutShort[l.prompt] && !l.canFix && slices.Equal(calls, []state.Step{state.Fix, state.Fix}) {
		calls = calls[:1]
	}
	stopped = crashed || at != stop{} && last == state.Event(state.NodeInterrupted{})
	if stopped {
		want.calls = want.calls[:min(len(calls), len(want.calls))]
	} else if state.Name(last) != want.ending {
		l.t.Fatalf("the run ended with %s %+v, want %s", state.Name(last), last, want.ending)
	}
	if !slices.Equal(calls, want.calls) {
		l.t.Fatalf("the agent finished the calls %v, want %v", calls, want.calls)
	}

	_, afterCall := last.(state.CallFinished)
	l.onlyInWorktree = stopped && (l.onlyInWorktree || afterCall)
	l.cutShort[l.prompt] = stopped
	l.kept = ""
	switch ending := last.(type) {
	case state.NodeSucceeded:
		l.checkResult(ending.Result, want)
		l.question = state.Question{}
	case state.QuestionAsked:
		l.question = state.Question{Text: ending.Text}
	case state.NodeFailed:
		l.kept = worktreeOf(events)
		if ending.Error.Kind != fault.Gates {
			l.t.Fatalf("the run failed, and not at its gate: %+v", ending.Error)
		}
	}
	_, succeeded := last.(state.NodeSucceeded)
	l.ran(calls, succeeded)
	return stopped
}

func (l *life) checkResult(result state.Result, want forecast) {
	l.t.Helper()
	if result.Outcome != want.outcome {
		l.t.Fatalf("the outcome is %s, want %s", result.Outcome, want.outcome)
	}
	commit, err := l.ReadCommit(result.Commit)
	gittest.Check(l.t, err)
	if string(commit.Tree) != result.Tree || !slices.Equal(commit.Parents, []git.ID{l.base.ID}) {
		l.t.Fatalf("the commit %+v is not the tree %s on top of the base", commit, result.Tree)
	}
	files := l.Content(commit.ID)
	isSpared := func(name, _ string) bool { return files[name] == "" && slices.Contains(want.spare, name) }
	maps.DeleteFunc(want.files, isSpared)
	if !maps.Equal(files, want.files) {
		l.t.Fatalf("the result holds %q, want %q", files, want.files)
	}
	passes, _ := os.ReadFile(l.passes())
	if !slices.Contains(strings.SplitAfter(string(passes), "\n\n"), asGateNotes(want.files)) {
		l.t.Fatalf("the gate has not passed %q, only\n%s", want.files, passes)
	}
	if isNew := result.WorkID != l.workIDs[l.prompt]; isNew != (want.outcome == state.Ran) {
		l.t.Fatalf("%s work has the id %s after %q", want.outcome, result.WorkID, l.workIDs[l.prompt])
	}
	l.workIDs[l.prompt] = result.WorkID
}

func asGateNotes(files gittest.Files) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for line := range strings.Lines(files[name]) {
			text.WriteString(name + ":" + line)
		}
	}
	return text.String() + "\n"
}

func names(events []state.Event) []string {
	var names []string
	for _, event := range events {
		name := state.Name(event)
		if started, ok := event.(state.StepStarted); ok {
			name = string(started.Step)
		}
		names = append(names, name)
	}
	return names
}

func worktreeOf(events []state.Event) string {
	for _, event := range events {
		if started, ok := event.(state.StepStarted); ok {
			return started.Worktree
		}
	}
	return ""
}

// finish does what a person would until the phase has passed, and then finds it cached.
func (l *life) finish() {
	l.t.Helper()
	l.canFix = true
	for l.begin() != nil {
		if l.question.Text != "" {
			l.answer()
		}
		l.runUntil(stop{})
	}
	l.runUntil(stop{})
	if status := l.Git("status", "--porcelain"); status != "" {
		l.t.Errorf("the user's checkout has changed:\n%s", status)
	}
}

type action struct {
	name    string
	allowed bool
	do      func()
}

// actions lists what can happen between two runs. While work is only in the worktree, it leaves out what would
// take that worktree away.
// The prompt does not change while a force or an answer is still to be used.
func (l *life) actions(random *rand.Rand) []action {
	saved := !l.onlyInWorktree
	return []action{
		{"move the base", true, l.moveBase},
		{"move the base into conflict", true, l.moveBaseIntoConflict},
		{"change the gate", true, l.changeGate},
		{"redden the gate", true, l.reddenGate},
		{"redden the gate for good", true, func() {
			l.reddenGate()
			l.canFix = false
		}},
		{"let the agent fix", !l.canFix, func() { l.canFix = true }},
		{"change the prompt", saved && l.force == "" && !l.answered, func() {
			l.changePrompt((l.prompt + 1 + random.IntN(len(prompts)-1)) % len(prompts))
		}},
		{"force", saved, l.forceWork},
		{"delete the state folder", saved, l.deleteState},
	}
}

func (l *life) drawStep(random *rand.Rand) {
	actions := slices.DeleteFunc(l.actions(random), func(a action) bool { return !a.allowed })
	switch {
	case l.kept != "" && random.IntN(3) > 0:
		actions = []action{{name: "mend", do: l.mend}}
	case l.question.Text != "" && !l.answered && random.IntN(3) > 0:
		actions = []action{{name: "answer", do: l.answer}}
	}
	chosen := actions[random.IntN(len(actions))]
	l.t.Log(chosen.name)
	chosen.do()
}

func drawStop(random *rand.Rand) stop {
	crash := random.IntN(2) == 0
	switch random.IntN(6) {
	case 0, 1:
		return stop{}
	case 2:
		return stop{Crash: crash, InCall: true}
	}
	return stop{Crash: crash, Event: 1 + random.IntN(7)}
}

func TestDrawnLives(t *testing.T) {
	for seed := range *histories {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			l := newLife(t)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			l.changePrompt(random.IntN(len(prompts)))
			for range 7 {
				for range random.IntN(3) {
					l.drawStep(random)
				}
				l.runUntil(drawStop(random))
			}
			l.finish()
		})
	}
}

func TestStopAtEveryEvent(t *testing.T) {
	for _, crash := range []bool{false, true} {
		t.Run(fmt.Sprint("work and fix, crash=", crash), func(t *testing.T) {
			l := newLife(t)
			l.reddenGate()
			for event := 1; l.runUntil(stop{Crash: crash, Event: event}); event++ {
				l.finish()
				l.forceWork()
			}
		})
		t.Run(fmt.Sprint("replay and merge, crash=", crash), func(t *testing.T) {
			l := newLife(t)
			l.finish()
			l.moveBaseIntoConflict()
			for event := 1; l.runUntil(stop{Crash: crash, Event: event}); event++ {
				l.finish()
				l.moveBaseIntoConflict()
			}
		})
	}
}

func TestMendOutlivesLaterChanges(t *testing.T) {
	l := newLife(t)
	l.reddenGate()
	l.canFix = false
	l.runUntil(stop{})
	l.mend()
	l.moveBaseIntoConflict()
	l.runUntil(stop{Crash: true, InCall: true})
	l.runUntil(stop{})
	l.deleteState()
	l.moveBase()
	l.finish()
}

func TestQuestionIsAskedOnce(t *testing.T) {
	l := newLife(t)
	l.changePrompt(len(prompts) - 1)
	l.runUntil(stop{Crash: true, Event: 3})
	l.runUntil(stop{})
	l.moveBaseIntoConflict()
	l.runUntil(stop{})
	l.answer()
	l.runUntil(stop{InCall: true})
	l.deleteState()
	l.finish()
}
