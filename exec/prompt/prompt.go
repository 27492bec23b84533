// Package prompt writes what phax says to an agent, and reads what the agent says back.
package prompt

import (
	"cmp"
	"fmt"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Brief is all that a new agent session must know.
type Brief struct {
	Plan, Context string
	// Phase has no prompt when the session repairs a join or the result.
	Phase   dag.Phase
	Gates   []dag.Gate
	Protect []string
	Needs   []Need
	// Orientation holds the rows of the orient command.
	Orientation []string
	// Earlier is the handoff of the work that the worktree already holds.
	Earlier string
}

// Need is a finished phase that the work builds on.
type Need struct {
	ID, Title string
	// Intent is the phase's prompt. Only a repair is given it.
	Intent  string
	Handoff string
}

type text struct{ strings.Builder }

func (t *text) printf(format string, args ...any) { fmt.Fprintf(&t.Builder, format, args...) }

func (t *text) section(title, body string) {
	body = strings.TrimSpace(body)
	if body != "" {
		t.printf("\n# %s\n\n%s\n", title, body)
	}
}

// fenced adds a program's output, if there is any, as a code block.
func (t *text) fenced(output string) {
	output = strings.TrimSpace(output)
	if output == "" {
		return
	}
	fence := "```"
	for strings.Contains(output, fence) {
		fence += "`"
	}
	t.printf("\n%s\n%s\n%s\n", fence, output, fence)
}

func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ") + "\n"
}

// String returns the brief. It starts with phax's words, so that a CLI takes no user's text for a command.
func (b Brief) String() string {
	var t text
	if b.Phase.Prompt == "" {
		t.printf("You are repairing the merged work of several phases of the plan %q.", b.Plan)
	} else {
		t.printf("You are doing the phase %q of the plan %q.", b.Phase.ID, b.Plan)
	}
	t.WriteString(" Nobody is watching. The current folder is a git worktree of its own: " +
		"change files there, and leave commits and branches to phax.\n")
	t.section("Context", b.Context)
	for _, need := range b.Needs {
		name := strings.TrimSuffix(need.ID+": "+need.Title, ": ")
		t.section("What was asked of phase "+name, need.Intent)
		t.section("Handoff from phase "+name, need.Handoff)
	}
	t.section("Orientation", list(b.Orientation))
	t.section(strings.TrimSuffix("Your task: "+b.Phase.Title, ": "), b.Phase.Prompt)
	t.section("Handoff of the work already in this worktree", b.Earlier)
	t.section("Planned files", plannedFiles(b.Phase.Files))
	t.section("Inputs to read", list(b.Phase.Inputs))
	t.section("Gates", gates(b.Gates))
	t.section("Protected paths",
		"Unless the planned files name them, do not change the gates' own scripts or these:\n"+list(b.Protect))
	if b.Phase.Prompt != "" {
		t.section("When you finish", handoffRules+"\n"+decisionRules)
	}
	return t.String()
}

const decisionRules = "Only if you cannot go on without a person's choice, " +
	"end instead with the heading `" + decisionHeading + "` and your question."

var handoffRules = "Your last message is the handoff to later phases and to the reviewer. " +
	"Keep it short, name any path that deviates from the planned files with your reason, " +
	"and use exactly these headings:\n\n" + strings.Join(headings, "\n") + "\n"

func plannedFiles(f dag.Files) string {
	var lines []string
	for _, group := range []struct {
		verb  string
		paths []string
	}{{"create", f.Create}, {"edit", f.Edit}, {"edit if needed", f.Optional}, {"delete", f.Delete}} {
		for _, path := range group.paths {
			lines = append(lines, group.verb+": "+path)
		}
	}
	return list(lines)
}

func gates(gates []dag.Gate) string {
	var lines []string
	for _, g := range gates {
		line := "`" + g.Command.String() + "`"
		if g.Dir != "" {
			line += " in " + g.Dir
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return ""
	}
	return "phax runs these when you finish, and all must pass:\n" + list(lines)
}

// Interrupted opens a call that takes up an earlier one.
const Interrupted = "An earlier call for this work was cut short. " +
	"The worktree holds what it did: look at it first, and go on from there.\n"

// Fix asks for a failure to be repaired.
func Fix(failure, output string) string {
	var t text
	t.printf("The work in this worktree was refused: %s.\n", failure)
	t.fenced(output)
	t.WriteString("\nFix the cause. Do not weaken or delete tests, or change what the gates run. " +
		"`git diff HEAD` shows the work so far. " +
		"If your fix outdates the handoff, end with the whole handoff again.\n")
	t.WriteString("\nIf a test contradicts the task, or you find no honest way to pass, stopping is a good outcome: " +
		"leave the test as it is, and end with the heading `" + decisionHeading + "` and your question for a person.\n")
	return t.String()
}

// AskHandoff asks once more for a whole handoff.
func AskHandoff(missing []string, unnamed []record.Deviation) string {
	var t text
	t.WriteString("Your handoff is incomplete. Change no files; answer with the whole handoff again.\n")
	t.section("Missing headings", list(missing))
	var lines []string
	for _, d := range unnamed[:min(len(unnamed), mostPaths)] {
		lines = append(lines, d.Path+": "+d.What)
	}
	t.section("Paths to name, each with your reason", list(lines))
	t.section("The handoff", handoffRules)
	return t.String()
}

// mostPaths bounds a list of paths in a prompt.
const mostPaths = 200

// Merge asks for conflicts to be resolved. Those in marked have conflict markers.
func Merge(marked, unmarked []git.Conflict) string {
	var t text
	t.WriteString("A merge in this worktree has conflicts. " +
		"Resolve them so that the intent of both sides holds, and change nothing else.\n")
	var lines []string
	for _, c := range marked[:min(len(marked), mostPaths)] {
		lines = append(lines, fmt.Sprintf("%s (%s against %s)", c.Path, c.Ours.Side, c.Theirs.Side))
	}
	t.section("Files with conflict markers, which must all go", list(lines))
	lines = nil
	for _, c := range unmarked[:min(len(unmarked), mostPaths)] {
		line := fmt.Sprintf("%s (%s; %s)", c.Path, version(c.Ours), version(c.Theirs))
		if c.Ours.File == c.Theirs.File {
			line = fmt.Sprintf("%s (%s against %s): one side added it to a folder that the other renamed. "+
				"Move it if it belongs elsewhere; keeping it from either side leaves it here",
				c.Path, c.Ours.Side, c.Theirs.Side)
		}
		if path, ok := c.Displaced(); ok {
			line += ": this is the file " + path +
				", which is a folder on the other side; it cannot stay under this name"
		}
		lines = append(lines, line)
	}
	if lines != nil {
		t.section("Files that git could not mark", list(lines)+
			"\nEither change such a file, or choose a side with the line `Kept PATH from SIDE` in your last message, "+
			"and phax will put that version in place. "+
			"The line must hold nothing else: no other wording chooses a side.")
	}
	return t.String()
}

// LeaveLockFiles adds to a request for a merge that phax settles the given lock files itself.
func LeaveLockFiles(paths []string) string {
	var t text
	t.section("Lock files to leave as they are, since phax makes them again afterwards", list(paths))
	return t.String()
}

// LockFailed adds to a request for a merge why the lock commands could not settle it.
func LockFailed(failure, output string) string {
	var t text
	t.printf("\nphax tried to make these files again, but %s.\n", failure)
	t.fenced(output)
	return t.String()
}

func version(v git.Version) string {
	if v.ID == "" {
		return "side " + v.Side + " has no such file, having deleted it or used another name"
	}
	return "side " + v.Side + " has blob " + v.ID.Short()
}

// Answer gives an agent a person's decision.
func Answer(question, answer string) string {
	var t text
	t.WriteString("A person has answered your question. Go on with the work, and end with the handoff.\n")
	t.section("Your question", question)
	t.section("The answer", cmp.Or(answer, "(no text)"))
	return t.String()
}

// Advice adds a person's word, if there is one, to a request for a repair.
func Advice(advice string) string {
	var t text
	t.section("What a person has said about this", advice)
	return t.String()
}

// FreshCheckout explains why the final gates can fail where each phase's passed.
const FreshCheckout = "The gates ran as in a fresh clone: with no ignored files and no empty folders.\n"
