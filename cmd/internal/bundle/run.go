package bundle

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
)

// fileRoom bounds each log, prompt and transcript. The end of a longer one is kept.
const fileRoom = 1 << 20

const leftOut = "[left out]"

// addRun adds the files of a run's folder that it knows. It reads them as they are, since a damaged run
// is worth a report too. Without conversations, it leaves out what was said to agents and by them.
func (a *archive) addRun(runs store.Store, run string, conversations bool) {
	dir, edit := runs.RunDir(run), quiet
	if conversations {
		edit = nil
	}
	if journal, err := runs.CopyJournal(run, edit); err != nil {
		a.add("run/journal-error.txt", err.Error()+"\n")
	} else {
		a.add("run/journal.jsonl", journal)
	}
	patterns := []string{"phases/*/" + store.LogName, "phases/*/" + work.SecurityName}
	if conversations {
		patterns = append(patterns, "semantic.jsonl", "phases/*/*"+dialog.PromptSuffix, "phases/*/*"+dialog.TranscriptSuffix)
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			text, cut := report.Tail(filepath.Join(dir, name), fileRoom)
			if path.Base(name) == store.LogName && !conversations {
				text = quietLog(text, cut)
			}
			if cut {
				text = "[the beginning is left out]\n" + text
			}
			a.write("run/"+name, text)
		}
	}
}

// quietLog drops the lines that tell what an agent said and did: those from the heading of a call to
// that of a command. A log whose beginning is cut off may begin inside a call.
func quietLog(log string, inCall bool) string {
	// A call's heading may follow output that did not end its line.
	callHeading, commandHeading := regexp.MustCompile(`== \w+ call to \S+ \(`), regexp.MustCompile("^== [a-z ]+ `")
	var out strings.Builder
	for line := range strings.Lines(log) {
		if commandHeading.MatchString(line) {
			inCall = false
		}
		heading := callHeading.MatchString(line)
		if !inCall || heading && strings.HasPrefix(line, "== ") {
			out.WriteString(line)
		}
		inCall = inCall || heading
	}
	return out.String()
}

// quiet returns an event less its prompts, questions, answers and excerpts of an agent's output.
func quiet(event state.Event) state.Event {
	hide := func(texts ...*string) {
		for _, text := range texts {
			if *text != "" {
				*text = leftOut
			}
		}
	}
	switch e := event.(type) {
	case state.RunStarted:
		if e.Spec != nil {
			hide(&e.Spec.Plan.Context)
			for i := range e.Spec.Plan.Phases {
				p := &e.Spec.Plan.Phases[i]
				hide(&p.Prompt, &p.Commit.Body)
			}
		}
		for i := range e.Graph {
			hide(&e.Graph[i].Question.Text, &e.Graph[i].Question.Answer)
		}
	case state.CallFinished:
		if e.Failure != nil {
			hide(&e.Failure.Excerpt)
		}
	case state.NodeFailed:
		// A command's excerpt is in the log too; any other may quote an agent or a conflict.
		if e.Error != nil {
			hide(&e.Error.Detail)
		}
	case state.QuestionAsked:
		return state.QuestionAsked{Text: leftOut}
	case state.Answered:
		return state.Answered{Text: leftOut}
	}
	return event
}
