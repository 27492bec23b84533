package produce

import (
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// worktreeFlags tell a reviewer of what happened in the worktree and is not in the change.
func worktreeFlags(w *work.Work) (flags []string) {
	if len(w.LeftOut) > 0 {
		const leftOut = "not committed, being ignored by the input or made by setup, and not named in files: "
		flags = append(flags, leftOut+strings.Join(w.LeftOut, ", "))
	}
	if denied := w.WithDenials(""); denied != "" {
		flags = append(flags, denied)
	}
	if w.HasStash() {
		flags = append(flags, "changes were left in git's stash, and are not committed")
	}
	return flags
}

// deviationFlags name the deviations that nothing explains, and unless the config only reports them, the others too.
func deviationFlags(w *work.Work, deviations []record.Deviation, explained func(path string) bool) []string {
	var flags []string
	for _, d := range deviations {
		switch {
		case !explained(d.Path):
			flags = append(flags, d.String()+", and the handoff does not say why")
		case w.Job.Config.FileReconciliation != dag.ReportOnly:
			flags = append(flags, d.String())
		}
	}
	return fault.FirstFew(flags)
}

const landedFlag = "its work has been merged into the base, so it adds nothing"
