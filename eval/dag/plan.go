// Package dag holds a compiled plan and its configuration as plain values.
// Every default is already applied, and nothing changes them afterwards.
//
// The tags "from" and "as" tell package eval how to read a field; see its function decode.
package dag

import (
	"path"
	"slices"
)

// Plan is a validated plan: its needs exist and form no cycle.
type Plan struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	Context string `json:"context,omitempty"`
	// Choice is the plan's default, which also repairs joins and the result.
	Choice
	// Status is the lifecycle status; empty for a plan that has none.
	Status string `json:"status,omitempty"`
	// RequiredCommands add to the commands that the agent may run.
	RequiredCommands []string `json:"requiredCommands,omitempty"`
	// Gates are the project's: the chosen profile, then each workspace's.
	Gates []Gate `json:"gates,omitempty" from:"-"`
	// Phases are in file order, which need not be an order of execution.
	Phases []Phase `json:"phases" from:"-"`
	// Path is the plan's file: relative to the repo root if inside it, else absolute.
	Path string `json:"path" from:"-"`
	// Sources are the repo's files that make up the plan, embeds and imports included.
	Sources []string `json:"sources,omitempty" from:"-"`
}

// Choice is a requested model and effort, before routing.
type Choice struct {
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// Phase is one step of a plan. It has either a Prompt or a Run command.
type Phase struct {
	ID     string   `json:"id" from:"-"`
	Title  string   `json:"title,omitempty"`
	Prompt string   `json:"prompt,omitempty"`
	Run    Command  `json:"run,omitzero"`
	Needs  []string `json:"needs,omitempty"`
	Files  Files    `json:"files,omitzero"`
	Inputs []string `json:"inputs,omitempty" as:"paths"`
	Gates  []Gate   `json:"gates,omitempty"`
	Commit Message  `json:"commit,omitzero"`
	Choice
	// Escalate, if set, makes the last fix attempt.
	Escalate       Choice   `json:"escalate,omitzero" from:"-"`
	Timeout        Duration `json:"timeout"`
	MaxFixAttempts int      `json:"maxFixAttempts"`
	// BudgetUSD is zero for no limit.
	BudgetUSD  float64 `json:"budgetUSD,omitempty"`
	Approve    bool    `json:"approve,omitempty"`
	AllowEmpty bool    `json:"allowEmpty,omitempty"`
}

// IsCommand reports whether a command does the phase, not an agent.
func (p Phase) IsCommand() bool { return len(p.Run.Argv) > 0 }

// Files are the clean, slash-separated paths or globs that a phase plans to change.
type Files struct {
	Create   []string `json:"create,omitempty" as:"paths"`
	Edit     []string `json:"edit,omitempty" as:"paths"`
	Optional []string `json:"optional,omitempty" as:"paths"`
	Delete   []string `json:"delete,omitempty" as:"paths"`
}

// All returns the entries of the four lists.
func (f Files) All() []string { return slices.Concat(f.Create, f.Edit, f.Optional, f.Delete) }

// Message is a commit message as the plan gives it; either part may be empty.
type Message struct {
	Subject string `json:"subject,omitempty"`
	Body    string `json:"body,omitempty"`
}

// Gate is a command that must pass.
type Gate struct {
	Command Command  `json:"command"`
	Timeout Duration `json:"timeout"`
	Surface string   `json:"surface"`
	Firing  Firing   `json:"firing"`
	Output  Output   `json:"output"`
	// Inputs, if there are any, are the paths within Dir that a node must change for the gate to run on it.
	Inputs []string `json:"inputs,omitempty" as:"paths"`
	// Dir is a workspace's folder. Such a gate runs there, for changes inside it.
	Dir string `json:"dir,omitempty" from:"-"`
}

// InputsFromRoot returns the gate's inputs as paths from the repository's root.
func (g Gate) InputsFromRoot() []string {
	inputs := make([]string, len(g.Inputs))
	for i, input := range g.Inputs {
		inputs[i] = path.Join(g.Dir, input)
	}
	return inputs
}

// Firing says when a gate runs.
type Firing string

// A terminal gate runs on the result only.
const (
	EveryPhase Firing = "every-phase"
	Terminal   Firing = "terminal"
)

// Output says how a failed gate's output is read.
type Output string

// Diagnostics are JSON findings, which replace the log in a fix prompt.
const (
	Log         Output = "log"
	Diagnostics Output = "diagnostics"
)
