package histories

import (
	"fmt"
	"slices"
)

// This file has the steps that edit the plan.

func (h *history) newTask() task {
	t := task{h.tasksMade, pick(h.random, taskKinds)}
	h.tasksMade++
	return t
}

// mayEditPlan reports whether there is a plan, and enough tasks are left for an edit that renews all its phases.
func (h *history) mayEditPlan() bool {
	return len(h.plan.phases) > 0 && h.tasksMade+len(h.plan.phases) <= mostTasks
}

// editPhase has edit change a phase of the plan, which is given by its index.
func (h *history) editPhase(edit func(at int)) bool {
	if !h.mayEditPlan() {
		return false
	}
	h.earlierPlans = append(h.earlierPlans, h.plan.clone())
	edit(h.random.IntN(len(h.plan.phases)))
	h.redefined()
	return true
}

// redefined follows a change of definitions. A phase whose task has landed as other work gets a new task:
// to ask for the old one again would be to ask for it twice, and no result would be plainly right.
func (h *history) redefined() {
	for i, p := range h.plan.phases {
		if id, landed := h.landedAs[p.task]; landed && id != h.workID(p.id) {
			h.plan.phases[i].task = h.newTask()
			h.tell("  and so %s", h.plan.phases[i])
		}
	}
	h.latest = nil
	h.branch.pushed = nil
	if h.otherBranch != nil {
		h.otherBranch.pushed = nil
	}
	h.writePlan()
}

func (h *history) newPhaseID() string {
	return fmt.Sprintf("%c%d", 'a'+h.random.IntN(26), h.nextSerial())
}

func (h *history) addPhase() bool {
	if len(h.plan.phases) == mostPhases || h.tasksMade == mostTasks {
		return false
	}
	added := phase{id: h.newPhaseID(), task: h.newTask(), isCommand: h.random.IntN(4) == 0}
	for _, p := range h.plan.phases {
		if h.random.IntN(5) < 2 {
			added.needs = append(added.needs, p.id)
		}
	}
	h.tell("add phase %s", added)
	h.plan.phases = append(h.plan.phases, added)
	h.writePlan()
	return true
}

func (h *history) editPrompt() bool {
	return h.editPhase(func(at int) {
		h.plan.phases[at].task = h.newTask()
		h.tell("edit phase %s", h.plan.phases[at])
	})
}

func (h *history) renamePhase() bool {
	return h.editPhase(func(at int) {
		old := h.plan.phases[at].id
		renamed := h.newPhaseID()
		h.tell("rename phase %s to %s", old, renamed)
		h.plan.phases[at].id = renamed
		for _, p := range h.plan.phases {
			if need := slices.Index(p.needs, old); need >= 0 {
				p.needs[need] = renamed
			}
		}
	})
}

func (h *history) removePhase() bool {
	return len(h.plan.phases) > 1 && h.editPhase(func(at int) {
		removed := h.plan.phases[at].id
		h.tell("remove phase %s", removed)
		h.plan.phases = slices.Delete(h.plan.phases, at, at+1)
		for i, p := range h.plan.phases {
			h.plan.phases[i].needs = slices.DeleteFunc(p.needs, func(need string) bool { return need == removed })
		}
	})
}

func (h *history) undoPlanEdit() bool {
	last := len(h.earlierPlans) - 1
	if last < 0 || h.tasksMade+len(h.earlierPlans[last].phases) > mostTasks {
		return false
	}
	h.plan = h.earlierPlans[last]
	h.earlierPlans = h.earlierPlans[:last]
	h.tell("go back to the plan %q", h.plan.phases)
	h.redefined()
	return true
}

func (h *history) editGate() bool {
	if len(h.plan.phases) == 0 {
		return false
	}
	h.earlierPlans = append(h.earlierPlans, h.plan.clone())
	if h.random.IntN(2) == 0 {
		h.tell("edit the project's gate")
		h.plan.gate = h.nextSerial()
	} else {
		p := &h.plan.phases[h.random.IntN(len(h.plan.phases))]
		h.tell("edit the gate of %s", p.id)
		p.gate = h.nextSerial()
	}
	h.writePlan()
	return true
}

func (h *history) trackPlan() bool {
	if h.tracked {
		return false
	}
	h.tell("commit the plan, now and after each edit")
	h.tracked = true
	h.writePlan()
	return true
}
