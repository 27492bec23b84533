//go:build cli

package realcli

import (
	"testing"

	"phax.dev/phax/cmd/internal/standin"
)

func TestCLIComplianceIsReadOnly(t *testing.T) {
	s := newScratch(t)
	model := standin.Start(t,
		on("Judge whether the change", standin.Step{Write: "by-the-reviewer", Content: "x"},
			standin.Step{
				Tool:  "StructuredOutput",
				Input: `{"verdict":"divergent","summary":"Half done.","findings":[{"phase":"a","text":"No test."}]}`,
			},
			standin.Step{Text: "Done."}),
	)
	s.env = append(s.env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	s.write("home/.claude/settings.json", claudeSettings(model.URL))
	s.write("repo/plan.cue", `name: "p", phases: a: run: "touch a.txt"`)
	s.commit()
	s.run(phax, "run", "plan.cue")

	holds(t, "the verdict", s.run(phax, "review-compliance", "p"), "**divergent**", "`a`: `No test.`", "Half done.")

	if changed := s.run("git", "-C", s.run(phax, "path", "p"), "status", "--porcelain", "--ignored"); changed != "" {
		t.Errorf("the reviewer left\n%s", changed)
	}
}
