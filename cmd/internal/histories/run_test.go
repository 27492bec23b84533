package histories

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// This file has the steps that start phax, and does what phax then asks of a person.

const (
	runCommand   = "phax run " + planFile
	resultBranch = "phax/p"

	exitKilled   = -1
	exitRed      = 4
	exitUnsaved  = 6
	exitNoChange = 9
	exitQuestion = 13

	// mostStops is more than a run needs in which every node stops once.
	mostStops = 20
)

// status is what the test reads of "phax status --json".
type status struct {
	State         string
	Verified      bool
	Stop          struct{ Next string }
	Phases, Joins []nodeStatus
}

type nodeStatus struct {
	ID, State, Question string
	Flags               []string
}

func (s status) nodes() []nodeStatus { return slices.Concat(s.Phases, s.Joins) }

// status returns the state of the run, and reports whether there is one.
func (h *history) status() (s status, exists bool) {
	shown := h.shell("exec phax status p --json 2>/dev/null")
	if shown.exit != 0 {
		return s, false
	}
	must(json.Unmarshal([]byte(shown.output), &s))
	return s, true
}

var nextLine = regexp.MustCompile(`(?m)^Next: (.*)$`)

// next returns the command that phax says will go on.
func next(o outcome) string {
	found := nextLine.FindAllStringSubmatch(o.output, -1)
	if found == nil {
		fail("a stop has no Next line", "exit %d\n%s", o.exit, o.output)
	}
	return found[len(found)-1][1]
}

func (h *history) run() bool {
	if len(h.plan.phases) == 0 {
		return false
	}
	h.finish(h.start(runCommand, ""))
	return true
}

func (h *history) force() bool {
	p, ok := pickWhere(h.random, h.plan.phases, func(p phase) bool { return h.landedAs[p.task] == "" })
	if !ok || !h.mayEditPlan() {
		return false
	}
	h.releaseMends(p.id)
	// A command's work is named by its definition, however often it runs.
	if !p.isCommand {
		h.forced[h.definition(p)]++
	}
	h.redefined()
	h.finish(h.start(runCommand+" --force "+p.id, ""))
	return true
}

// provokeUndo runs on a base where the agent's fix undoes a whole phase, and then mends the base.
func (h *history) provokeUndo() bool {
	// With no other rule and no other change since the last result, nothing else can stop the run.
	if h.latest == nil || h.latest.base != h.head() || len(h.rules()) > 0 {
		return false
	}
	p, ok := pickWhere(h.random, h.latest.phases, func(p phase) bool { return !p.isCommand })
	if !ok || len(h.latest.mends) > 0 {
		return false
	}
	rule := fmt.Sprint(rulesFolder, trapRule, "-", h.nextSerial())
	h.tell("add %s, which the agent satisfies by undoing %s", rule, p.id)
	write(h.repo(), rule, p.task.commands().isDone+"\n")
	h.commit("Add a rule")
	ended := h.start(runCommand, "")
	if ended.exit != exitNoChange {
		fail("a fix that undoes a phase is not exit 9", "%s", ended.output)
	}
	next(ended)
	h.dropRule(rule)
	h.unfinished = true
	return true
}

// start runs a command of phax after a prelude in the same shell, and judges the agent calls that it made.
func (h *history) start(command, prelude string) outcome {
	h.seen[seenRun]++
	h.latest = nil
	checkout := readTree(h.repo())
	ended := h.shell(prelude + "exec " + command)
	h.seen[seenExit(ended.exit)]++
	calls := h.takeCalls()
	h.tell("$ %s: exit %d, calls %s", command, ended.exit, calls)
	for _, c := range calls {
		h.seen[seenCall(c.Step)]++
		h.judgeCall(c, ended)
	}
	if differences := compare(readTree(h.repo()), checkout); differences != "" {
		fail("the checkout was touched", "%s", differences)
	}
	return ended
}

// finish does what each stop asks for until phax ends with exit 0, and then judges the result.
func (h *history) finish(ended outcome) {
	for stops := 0; ended.exit != 0; stops++ {
		if stops == mostStops {
			fail("the Next line does not go on", "%s", ended.output)
		}
		command := next(ended)
		switch ended.exit {
		case exitRed:
			h.mendFailedNodes(ended)
		case exitQuestion:
			h.answerQuestions(ended)
			command = "phax resume p"
		default:
			fail(fmt.Sprint("a needless stop, with exit ", ended.exit), "%s", ended.output)
		}
		ended = h.start(command, "")
	}
	h.unfinished = false
	h.judgeResult(ended)
}

func (h *history) archive() bool {
	if _, exists := h.status(); !exists {
		return false
	}
	h.tell("archive the run")
	ended := h.shell("phax archive p")
	if ended.exit == exitUnsaved && h.unfinished {
		ended = h.shell(next(ended))
	}
	if ended.exit != 0 {
		fail("the run cannot be archived", "exit %d\n%s", ended.exit, ended.output)
	}
	return true
}

func (h *history) deleteState() bool {
	if h.seen[seenRun] == 0 {
		return false
	}
	h.tell("delete the state folder")
	must(os.RemoveAll(filepath.Join(h.home(), ".phax")))
	return true
}
