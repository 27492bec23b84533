//go:build cli

package realcli

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/cmd/internal/standin"
)

func TestCLIEnterGoesOnInTheSession(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not on PATH")
	}
	s := newScratch(t)
	model := standin.Start(t,
		on("Why that name", standin.Step{Text: "It was short."}),
		on("Write the first file.", standin.Step{Write: "a.txt", Content: "a"}, handoff),
	)
	s.env = append(s.env, append(model.Login(s.path("home")), "LANG=C.UTF-8")...)
	s.write("repo/plan.cue", `name: "p", phases: {a: prompt: "Write the first file.", b: run: "touch b.txt"}`)
	s.commit()
	s.run(phax, "run", "plan.cue")
	// What a person has answered by the time that they use phax.
	const answered = `{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses": {"approved": [%q]},
		"projects": {%q: {"hasTrustDialogAccepted": true}}
	}`
	s.write("home/.claude.json", fmt.Sprintf(answered, standin.Key[len(standin.Key)-20:], s.path("repo")))

	socket := s.path("tmux")
	tmux := func(args ...string) string { return s.run("tmux", append([]string{"-S", socket}, args...)...) }
	await := func(text string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
			if screen := tmux("capture-pane", "-p"); strings.Contains(screen, text) {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("no %q on the screen:\n%s", text, screen)
			}
		}
	}
	const enter = `"$0" enter p; echo "phax ended with $?"; read line`
	tmux("new-session", "-d", "-x", "100", "-y", "50", "sh", "-c", enter, phax)
	t.Cleanup(func() { _ = exec.Command("tmux", "-S", socket, "kill-server").Run() })
	say := func(text string) {
		tmux("send-keys", "-l", text)
		await(text)
		tmux("send-keys", "Enter")
	}
	await("What the next phase needs to know")
	say("Why that name?")
	await("It was short.")
	say("/exit")
	await("phax ended with 0")
}
