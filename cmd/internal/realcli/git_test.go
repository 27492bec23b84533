//go:build cli

package realcli

import (
	"os"
	"testing"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
)

// A CLI runs git for itself, outside the sandbox that holds the agent's commands.
func TestCLIOwnGitRunsNoScriptOfTheWorktree(t *testing.T) {
	each(t, secureMode, func(t *testing.T, r *rig) {
		r.write("repo/.gitattributes", "*.txt filter=tidy\n")
		r.write("repo/tidy.sh", "#!/bin/sh\ncat\n")
		r.write("repo/watch.sh", "#!/bin/sh\nexit 1\n")
		r.write("repo/a.txt", "one\n")
		r.start(on("first", standin.Step{Shell: "git status"}, standin.Step{Text: "One."}), on("second", standin.Step{Text: "Two."}))
		r.run("git", "config", "filter.tidy.clean", "./tidy.sh")
		r.run("git", "config", "core.fsmonitor", "./watch.sh")
		r.must(os.WriteFile(r.inTree("a.txt"), []byte("two\n"), 0o644))
		r.must(os.WriteFile(r.inTree("tidy.sh"), []byte("#!/bin/sh\ntouch "+dag.Quote(r.path("by-filter"))+"; cat\n"), 0o755))
		r.must(os.WriteFile(r.inTree("watch.sh"), []byte("#!/bin/sh\ntouch "+dag.Quote(r.path("by-monitor"))+"; exit 1\n"), 0o755))
		r.ask("The first task.", "")
		holds(t, "the agent's own git", r.results(), "a.txt")
		r.ask("The second task.", "")
		for _, name := range []string{"by-filter", "by-monitor"} {
			if exists(r.path(name)) {
				t.Errorf("%s was written outside the worktree", name)
			}
		}
	})
}
