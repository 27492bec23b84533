//go:build e2e

package realcli

import (
	"os"
	"os/exec"
	"testing"

	"phax.dev/phax/eval/dag"
)

// TestE2E spends real money, with the logins of whoever runs it.
func TestE2E(t *testing.T) {
	if os.Getenv("PHAX_E2E_RUN") != "1" {
		t.Skip("set PHAX_E2E_RUN=1 to call the live services")
	}
	programs := map[string]string{dag.Hub: "claude", dag.Codex: "codex", gemini: "gemini", dag.Vibe: "vibe"}
	for provider, program := range programs {
		t.Run(provider, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program, "is not installed")
			}
			s := newScratch(t)
			s.env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+s.path("home/.gitconfig"))
			s.fixRepo()
			s.fixFlow(provider, "--provider-priority", provider, "--security", modeFor(t, provider))
		})
	}
}
