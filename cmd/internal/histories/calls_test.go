package histories

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file is the oracle's part on agent calls.

// ledger has what agents have been paid for.
type ledger struct {
	// begun has the work ids that have had a work call, finished or not.
	begun map[string]bool
	// finished has the work, conflicts and fixes that need no call again.
	finished map[string]bool
	// cutShort has the work ids and steps whose last call was in a run that was killed.
	cutShort map[string]bool
	// firstFixes has, by work id, the rules that may have been satisfied before a phase first passed.
	// Those fixes are part of the phase's change.
	firstFixes map[string][]string
}

func newLedger() ledger {
	return ledger{
		begun:      map[string]bool{},
		finished:   map[string]bool{},
		cutShort:   map[string]bool{},
		firstFixes: map[string][]string{},
	}
}

func (c call) String() string {
	name := c.Phase + "." + c.Step
	if c.ForJoin && c.Phase != "result" {
		name = "join-before-" + name
	}
	if len(c.Broken) > 0 {
		name += fmt.Sprint(c.Broken)
	}
	return name
}

// takeCalls returns the calls that were made since it was last called.
func (h *history) takeCalls() (calls []call) {
	path := filepath.Join(h.home(), callsFile)
	logged, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil
	}
	must(err)
	must(os.Remove(path))
	for line := range strings.Lines(string(logged)) {
		var c call
		must(json.Unmarshal([]byte(line), &c))
		calls = append(calls, c)
	}
	return calls
}

func (h *history) judgeCall(c call, ended outcome) {
	p, isPhase := h.plan.find(c.Phase)
	id := h.workID(resultNode)
	if isPhase {
		id = h.workID(p.id)
	}
	// bought lists what the call is for. It is needless if all of that was finished before.
	var bought []string
	switch c.Step {
	case "work":
		h.calls.begun[id] = true
		bought = []string{id}
	case "merge":
		if !c.ForJoin && h.hasLanded(p.task) {
			fail("a merge call for work that has landed", "%s\n%s\n%s", c, c.Conflicts, ended.output)
		}
		bought = c.Conflicts
	case "fix":
		if !c.ForJoin && !h.passed[id] {
			h.calls.firstFixes[id] = append(h.calls.firstFixes[id], easyRules(c.Broken)...)
		}
		if len(easyRules(c.Broken)) < len(c.Broken) {
			// The agent cannot finish this fix, and phax cannot know that.
			return
		}
		if len(c.Broken) > 0 {
			bought = []string{fmt.Sprint(id, c.ForJoin, c.Broken, h.plan.gate)}
		}
	}
	// A call that a kill may have cut short is taken up again, even if it had done all its edits.
	name := id + c.Step
	takenUp := len(bought) == 0 && h.calls.cutShort[name]
	h.calls.cutShort[name] = ended.exit == exitKilled
	isNew := func(thing string) bool { return !h.calls.finished[thing] }
	if !takenUp && !slices.ContainsFunc(bought, isNew) {
		fail("a needless "+c.Step+" call", "%s was for\n%s\n%s", c, strings.Join(bought, "\n"), ended.output)
	}
	// A kill may have come before the reply was saved.
	if ended.exit != exitKilled {
		for _, thing := range bought {
			h.calls.finished[thing] = true
		}
	}
}

// judgeWork holds, after exit 0, that no phase was served with the work of another definition.
func (h *history) judgeWork() {
	for _, p := range h.plan.phases {
		id := h.workID(p.id)
		if !p.isCommand && !h.calls.begun[id] {
			fail("a phase had no work call", "%s", p)
		}
		h.calls.finished[id] = true
	}
}
