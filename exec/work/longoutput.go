package work

import (
	"io"
	"os"
	"path/filepath"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/run/store"
)

// sharedLog is the file in which an agent finds the whole output of the last gate that failed.
const sharedLog = "phax-gate.log"

// DescribeLongOutput returns what an agent needs besides the excerpt of the last command's
// output, if that leaves anything out: the lines around failures, and where to read the rest.
func (w *Work) DescribeLongOutput() (string, error) {
	if w.lastOutput.length <= proc.ExcerptBytes {
		return "", nil
	}
	path := filepath.Join(w.Dir, store.LogName)
	log, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = log.Close() }()
	output := func() io.Reader { return io.NewSectionReader(log, w.lastOutput.start, w.lastOutput.length) }
	copied, shared, err := w.sandbox.Share(sharedLog, output())
	where := "The whole output is at the end of " + path
	if shared {
		where = "The whole output is in " + copied + ", which your shell commands can read"
	}
	if failures := prompt.Failures(output()); failures != "" {
		return "\n\nIts lines around failures:\n" + proc.Plain(failures) + "\n" + where, err
	}
	return "\n\n" + where, err
}
