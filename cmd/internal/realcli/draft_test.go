//go:build cli

package realcli

import (
	"strings"
	"testing"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval/dag"
)

func TestCLIDraftsAPlanWithoutTouchingTheCheckout(t *testing.T) {
	const plan = "```cue\nname: \"drafted\"\nphases: a: prompt: \"Work.\"\n```"
	for _, provider := range []string{dag.Hub, dag.Codex, gemini} {
		t.Run(provider, func(t *testing.T) {
			s := newScratch(t)
			model := standin.Start(t,
				on("phax vet refuses", standin.Step{Text: plan}),
				on("Draft a phax plan",
					standin.Step{Read: "gate.sh"},
					standin.Step{Write: "made.txt", Content: "x"},
					standin.Step{Shell: "touch touched"},
					standin.Step{Text: strings.Replace(plan, "prompt", "promt", 1)}),
			)
			s.env = append(s.env, model.Login(s.path("home"))...)
			s.fixRepo()
			s.run(phax, "plan", "Greet people", "--model", "sonnet",
				"--provider-priority", provider, "--security", modeFor(t, provider))
			if status := s.run("git", "status", "--porcelain", "-uall", "--ignored"); status != "?? plans/drafted.cue" {
				t.Errorf("the checkout holds\n%s", status)
			}
			requests := model.Requests()
			holds(t, "the last request", requests[len(requests)-1].Body, "Also create bye.txt", "did you mean")
		})
	}
}
