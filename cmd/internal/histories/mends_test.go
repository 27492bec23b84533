package histories

import (
	"fmt"
	"slices"
	"strings"
)

// This file has a person mend failed nodes, and is the oracle's part on those mends.

// mend is what a person wrote in a failed node's worktree.
type mend struct {
	// note is a file that only this mend has, and that no gate asks for.
	note string
	// rules are those that it satisfied.
	rules        []string
	node, workID string
	base         string
	// surelyFirst and maybeFirst say whether it was part of the node's first pass. A kill leaves that open.
	surelyFirst, maybeFirst bool
	ofJoin                  bool
	// task is that of its phase, unless it is of a join or the result.
	task task
	// onLanded says that its phase had landed, so that the mend was all that the node added.
	onLanded bool
	// released says that --force has asked for the node's work afresh.
	released bool
}

const mendsFolder = "mends/"

func (h *history) mendFailedNodes(ended outcome) {
	s, _ := h.status()
	for _, node := range s.nodes() {
		if node.State == "failed" {
			h.mendNode(node.ID, ended)
		}
	}
}

func (h *history) mendNode(node string, ended outcome) {
	shown := h.shell("phax path p " + node)
	if shown.exit != 0 {
		fail("a failed node has no worktree", "%s\n%s", shown.output, ended.output)
	}
	worktree := strings.TrimSpace(shown.output)
	broken := strings.Fields(h.execute(worktree, "sh", "gate.sh").output)
	p, isPhase := h.plan.find(node)
	needsPerson := len(broken) > len(easyRules(broken)) || p.isCommand && len(broken) > 0
	if !needsPerson {
		fail("a needless stop, with exit 4", "%s breaks the rules %s\n%s", node, broken, ended.output)
	}
	id := h.workID(node)
	mayHavePassed := !slices.ContainsFunc(h.parents(node), func(parent string) bool {
		return !h.maybePassed[h.workID(parent)]
	})
	m := mend{
		note:        fmt.Sprint(mendsFolder, h.nextSerial()),
		rules:       broken,
		node:        node,
		workID:      id,
		base:        h.head(),
		surelyFirst: !h.passed[id] && !mayHavePassed,
		maybeFirst:  !h.passed[id],
		ofJoin:      !isPhase,
		task:        p.task,
		onLanded:    isPhase && h.hasLanded(p.task),
	}
	h.tell("mend %s by hand: satisfy %s, and write %s", node, broken, m.note)
	satisfy(worktree, broken)
	write(worktree, m.note, m.noteFile().content)
	h.mends = append(h.mends, m)
	if m.maybeFirst {
		h.calls.firstFixes[id] = append(h.calls.firstFixes[id], broken...)
	}
}

func (h *history) releaseMends(node string) {
	for i, m := range h.mends {
		if m.node == node {
			h.mends[i].released = true
		}
	}
}

// clashWithMend commits another file in the place of a mend's note, so that the mend no longer merges.
func (h *history) clashWithMend() bool {
	// A mend of a phase's first pass is part of its change, whose conflicts go to an agent.
	m, ok := pickWhere(h.random, h.mends, func(m mend) bool {
		return !h.has(m.note) && (m.ofJoin || !m.maybeFirst)
	})
	if !ok {
		return false
	}
	h.tell("commit another %s", m.note)
	write(h.repo(), m.note, "something else\n")
	h.commit("Write a note")
	h.branch.revertible = nil
	h.dropResults()
	return true
}

// mayHave reports whether a result on this base may have a mend.
func (h *history) mayHave(m mend) bool { return m.maybeFirst || h.descendsFrom(m.base) }

// isOwed reports whether a mend is still work of its node, which the result must have or name.
func (h *history) isOwed(m mend) bool {
	if m.released {
		return false
	}
	// A mend that has landed stays as the base has it.
	if m.ofJoin {
		return !h.branch.landedMends[m.note]
	}
	p, _ := h.plan.find(m.node)
	// An agent's mend belongs to one work. A command stays the same whatever the phases before it become.
	if p.task != m.task || !p.isCommand && h.workID(m.node) != m.workID {
		return false
	}
	return !h.hasLanded(p.task) || m.onLanded && !h.branch.landedMends[m.note]
}

// judgeMend holds that a result has a mend that belongs on its base and fits there, and names any other.
func (h *history) judgeMend(m mend, got, base tree, s status, ended outcome) {
	at := slices.IndexFunc(s.nodes(), func(node nodeStatus) bool { return node.ID == m.node })
	if at < 0 || !h.isOwed(m) || got[m.note] == m.noteFile() {
		return
	}
	_, clashes := base[m.note]
	if !clashes && (m.surelyFirst && h.workID(m.node) == m.workID || h.descendsFrom(m.base)) {
		fail("a person's mend is gone", "%s, of %s\n%s", m.note, m.node, ended.output)
	}
	// A note cuts a long list of paths short, so it need not have this one.
	namesIt := func(flag string) bool { return strings.Contains(flag, "person") && strings.Contains(flag, "left out") }
	if !slices.ContainsFunc(s.nodes()[at].Flags, namesIt) {
		fail("a person's mend is left out in silence", "%s, of %s\n%s", m.note, m.node, ended.output)
	}
}

func (m mend) noteFile() file { return file{plainFile, m.note + "\n"} }
