package bundle

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
)

// maxFileBytes bounds each log, prompt and transcript. The end of a longer one is kept.
const maxFileBytes = 1 << 20

// addRun adds the files of a run's folder that it knows. It reads them as they are, since a damaged run
// is worth a report too. Without conversations, it leaves out what was said to agents and by them.
func (a *archive) addRun(runs store.Store, run string, conversations bool) {
	edit := quiet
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
		patterns = append(patterns,
			"semantic.jsonl",
			"phases/*/*"+dialog.PromptSuffix,
			"phases/*/*"+dialog.TranscriptSuffix)
	}
	dir := runs.RunDir(run)
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			text, cut := report.Tail(filepath.Join(dir, name), maxFileBytes)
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
