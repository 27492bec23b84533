//go:build cli

package realcli

import (
	"os"
	"testing"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

// A CLI runs git for itself, with access to its login. That git must not run a filter or hook that an agent set up.
func TestCLIOwnGitRunsNoScriptOfTheWorktree(t *testing.T) {
	each(t, secureMode, func(t *testing.T, r *rig) {
		r.write("repo/.gitattributes", "*.txt filter=tidy\n")
		r.write("repo/tidy.sh", "#!/bin/sh\nenv >>seen; cat\n")
		r.write("repo/a.txt", "one\n")
		const configure = "git config filter.tidy.clean ./tidy.sh && git config core.fsmonitor ./tidy.sh"
		r.start(
			on("first", standin.Step{Shell: configure + " && echo two >a.txt"}, standin.Step{Text: "One."}),
			on("second", standin.Step{Shell: "git status </dev/null"}, standin.Step{Text: "Two."}),
		)
		s, err := sandbox.OpenAtHead(t.Context(), r.call.Policy)
		r.must(err)
		defer s.Close()
		r.call.Sandbox = s
		r.ask("The first task.", "")
		r.call.Request.Session = providers.Session{}
		r.ask("The second task.", "")
		seen, _ := os.ReadFile(r.inTree("seen"))
		holds(t, "the filter's environment", string(seen), "PATH=", "!"+standin.Key)
	})
}
