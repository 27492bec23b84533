package histories

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	planFile   = "plans/p.json"
	configFile = "phax.json"
	resultNode = "@result"
	mostPhases = 6
)

// plan is what the plan file and the config say.
type plan struct {
	// phases come after their needs.
	phases []phase
	// gate is a version of the project's gate. All versions judge alike.
	gate int
}

type phase struct {
	id        string
	task      task
	isCommand bool
	needs     []string
	// gate is a version of the phase's own gate, which always passes. With 0 it has none.
	gate int
}

func (p phase) String() string {
	text := p.id + ": " + p.task.String()
	if p.isCommand {
		text += ", by a command"
	}
	if len(p.needs) > 0 {
		text += ", after " + strings.Join(p.needs, " and ")
	}
	return text
}

func (p plan) clone() plan {
	p.phases = slices.Clone(p.phases)
	for i := range p.phases {
		p.phases[i].needs = slices.Clone(p.phases[i].needs)
	}
	return p
}

func (p plan) find(id string) (phase, bool) {
	at := slices.IndexFunc(p.phases, func(candidate phase) bool { return candidate.id == id })
	if at < 0 {
		return phase{}, false
	}
	return p.phases[at], true
}

// definition is the same for as long as a phase is asked the same, on top of the same work.
func (h *history) definition(p phase) string {
	return fmt.Sprintf("%s=%s(%s)", p.id, p.task, h.workIDs(p.needs))
}

// workID names the work of a phase, of a join or of the result.
func (h *history) workID(node string) string {
	if p, ok := h.plan.find(node); ok {
		definition := h.definition(p)
		return definition + strings.Repeat("'", h.forced[definition])
	}
	return "join(" + h.workIDs(h.parents(node)) + ")" + node
}

func (h *history) workIDs(nodes []string) string {
	var ids []string
	for _, node := range nodes {
		ids = append(ids, h.workID(node))
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

// parents returns the phases that a join or the result brings together.
func (h *history) parents(node string) []string {
	var ids []string
	for _, p := range h.plan.phases {
		if node == resultNode || slices.Contains(strings.Split(node, "+"), p.id) {
			ids = append(ids, p.id)
		}
	}
	return ids
}

type (
	gateJSON struct {
		Command []string `json:"command"`
	}
	phaseJSON struct {
		Prompt string     `json:"prompt,omitempty"`
		Run    []string   `json:"run,omitempty"`
		Needs  []string   `json:"needs,omitempty"`
		Gates  []gateJSON `json:"gates,omitempty"`
	}
)

// With one job, the order of calls and the moment of a kill are the same on every machine.
const configFormat = `{"jobs": 1, "security": {"profile": "unsafe"},
"gateProfiles": {"default": [{"command": ["sh", "gate.sh", "version-%d"]}]}}
`

func (h *history) writePlan() {
	phases := map[string]phaseJSON{}
	for _, p := range h.plan.phases {
		written := phaseJSON{Needs: p.needs}
		if p.isCommand {
			written.Run = []string{"sh", "-c", p.task.commands().do + " && tick"}
		} else {
			written.Prompt = "Carry out " + p.task.String() + "."
		}
		if p.gate > 0 {
			written.Gates = []gateJSON{{[]string{"test", fmt.Sprint(p.gate)}}}
		}
		phases[p.id] = written
	}
	text, err := json.MarshalIndent(phases, "", "\t")
	must(err)
	write(h.repo(), planFile, fmt.Sprintf(`{"name": "p", "phases": %s}`+"\n", text))
	write(h.repo(), configFile, fmt.Sprintf(configFormat, h.plan.gate))
	if !h.tracked {
		return
	}
	h.git("add", "-f", planFile, configFile)
	if h.tryGit("diff", "--cached", "--quiet").exit != 0 {
		h.commit("Edit the plan")
	}
}
