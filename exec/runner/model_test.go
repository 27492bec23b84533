package runner_test

import (
	"fmt"
	"maps"
	"slices"

	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
)

// This file is a model of an agent phase's life that knows nothing of git, worktrees or checkpoints.
// life_test.go holds the runner to it.

// The prompts that the phase can have. The agent asks a question before it works on the last.
var prompts = [...]string{"Do the first thing.", "Do the second thing.", "Ask before you do it."}

// input is the base commit, as counters that only go up.
type input struct {
	// other counts the commits to a file that the phase leaves alone, and shared those to a line that it edits too.
	other, shared int
}

func (in input) files() gittest.Files {
	return gittest.Files{"other": fmt.Sprintln(in.other), "shared": fmt.Sprintln("base", in.shared)}
}

// gate is the phase's gate. One that demands something is red until there is a file of that name.
type gate struct {
	version int
	demand  string
}

// change is the phase's work, finished or not.
type change struct {
	outcome state.Outcome
	// force is the token that asked for it.
	force string
	// asked and worked say how far the agent has got.
	asked, worked bool
	// sharedSeen is the version of the shared line that the change was made on, or last merged with.
	sharedSeen int
	// repairs are the files that fixes and people have added.
	repairs gittest.Files
	// ofReplays are those that the fix of a replay has added. They need to be there only while a gate demands them.
	ofReplays []string
}

// passed is a change that has passed a gate on an input.
type passed struct {
	change
	input input
	gate  gate
}

// definition is what has been done for one prompt.
type definition struct {
	recorded   *passed
	unfinished *change
}

type model struct {
	input  input
	gate   gate
	prompt int
	force  string
	// answered says that a person has answered the question, and canFix that a fix call does any good.
	answered, canFix bool

	definitions [len(prompts)]definition
}

// forecast is what a run does if nothing stops it.
type forecast struct {
	calls []state.Step
	// ending names the last event. The rest is set if that is NodeSucceeded.
	ending  string
	outcome state.Outcome
	files   gittest.Files
	// spare are those of files that the result may lack.
	spare []string
}

// begin returns a copy of the change that a run goes on with, or nil if the phase is cached.
func (m *model) begin() *change {
	d := m.definitions[m.prompt]
	counts := func(c change) bool { return m.force == "" || c.force == m.force }
	var c change
	switch {
	case d.unfinished != nil && counts(*d.unfinished):
		c = *d.unfinished
	case d.recorded == nil || !counts(d.recorded.change):
		c = change{outcome: state.Ran, force: m.force, repairs: gittest.Files{}}
	case d.recorded.input == m.input && d.recorded.gate == m.gate:
		return nil
	default:
		c = d.recorded.change
		c.outcome = state.Replayed
	}
	c.repairs = maps.Clone(c.repairs)
	return &c
}

// advance takes c through the next call that it needs, and returns that call. If the run ends, it says how.
func (m *model) advance(c *change) (call state.Step, ending state.Event) {
	asks := m.prompt == len(prompts)-1
	switch {
	case !c.worked && asks && !c.asked:
		c.asked = true
		return state.Work, state.QuestionAsked{}
	case !c.worked && asks && !m.answered:
		return "", state.QuestionAsked{}
	case !c.worked:
		c.worked = true
		c.sharedSeen = m.input.shared
		return state.Work, nil
	case c.sharedSeen != m.input.shared:
		c.sharedSeen = m.input.shared
		return state.Merge, nil
	case m.gate.demand == "" || c.repairs[m.gate.demand] != "":
		return "", state.NodeSucceeded{}
	case m.canFix:
		c.repairs[m.gate.demand] = "fixed\n"
		if c.outcome == state.Replayed {
			c.ofReplays = append(slices.Clip(c.ofReplays), m.gate.demand)
		}
		return state.Fix, nil
	}
	return state.Fix, state.NodeFailed{}
}

func (m *model) predict() forecast {
	c := m.begin()
	if c == nil {
		recorded := m.definitions[m.prompt].recorded.change
		recorded.outcome = state.Cached
		return m.forecastOf(recorded, nil, state.NodeSucceeded{})
	}
	var calls []state.Step
	for {
		call, ending := m.advance(c)
		if call != "" {
			calls = append(calls, call)
		}
		if ending != nil {
			return m.forecastOf(*c, calls, ending)
		}
	}
}

func (m *model) forecastOf(c change, calls []state.Step, ending state.Event) forecast {
	spare := slices.DeleteFunc(slices.Clone(c.ofReplays), func(file string) bool { return file == m.gate.demand })
	return forecast{calls: calls, ending: state.Name(ending), outcome: c.outcome, files: m.files(c), spare: spare}
}

// files returns the input with the change on top, once.
func (m *model) files(c change) gittest.Files {
	files := m.input.files()
	files["shared"] += "phase\n"
	files["draft"] = "begun\n"
	files["work"] = prompts[m.prompt] + "\n"
	maps.Copy(files, c.repairs)
	return files
}

// ran notes a run in which these calls finished. Whatever stopped it, they are never needed again.
func (m *model) ran(calls []state.Step, succeeded bool) {
	if c, d := m.begin(), &m.definitions[m.prompt]; c != nil {
		for range calls {
			m.advance(c)
		}
		d.unfinished = c
		if succeeded {
			*d = definition{recorded: &passed{*c, m.input, m.gate}}
		}
	}
	if succeeded {
		m.force = ""
		m.answered = false
	}
}
