package histories

import (
	"fmt"
	"slices"
	"strings"
)

const (
	answerLanded = "landed"
	answerAgain  = "again"
)

// answerQuestions says of each phase that asks whether it has landed.
func (h *history) answerQuestions(ended outcome) {
	s, _ := h.status()
	if !strings.Contains(next(ended), "phax answer p ") {
		fail("the Next line does not go on", "%s", ended.output)
	}
	for _, node := range s.Phases {
		if node.Question == "" {
			continue
		}
		p, _ := h.plan.find(node.ID)
		command := fmt.Sprintf("phax answer p %s %s", p.id, h.decide(p, ended))
		h.tell("$ %s", command)
		if answered := h.shell(command); answered.exit != 0 {
			fail("an answer is refused", "%s", answered.output)
		}
	}
}

// decide returns a person's answer on whether a phase has landed, if phax had reason to ask.
func (h *history) decide(p phase, ended outcome) string {
	question := h.workID(p.id) + h.head()
	if h.asked[question] {
		fail("a question is asked again", "%s", ended.output)
	}
	h.asked[question] = true
	takenBack := h.branch.landed[p.task].takenBack
	if takenBack != 0 && h.answers[takenBack] == "" {
		h.answers[takenBack] = pick(h.random, []string{answerLanded, answerAgain})
		h.dropResults()
		return h.answers[takenBack]
	}
	if !h.baseHasPartOf(p) {
		fail("a needless question", "the history says whether %s has landed\n%s", p.id, ended.output)
	}
	if h.hasLanded(p.task) {
		return answerLanded
	}
	return answerAgain
}

// baseHasPartOf reports whether the first change of a phase has a fix that came into the base by some commit.
// Several phases can make the same fix, so that commit need not have the rest of the change.
func (h *history) baseHasPartOf(p phase) bool {
	return slices.ContainsFunc(h.calls.firstFixes[h.workID(p.id)], func(rule string) bool {
		return h.git("log", "-1", "--full-history", "--format=%H", "--", fixesFolder+rule) != ""
	})
}
