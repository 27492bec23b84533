//go:build cli || e2e

package realcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// scratch is a throwaway folder with a repository in it.
type scratch struct {
	t   *testing.T
	dir string
	env []string
}

// newScratch stays out of /tmp, which the fence shares.
func newScratch(t *testing.T) *scratch {
	dir, err := os.MkdirTemp("/var/tmp", "phax-test-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &scratch{t: t, dir: dir, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home")}}
	s.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	return s
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scratch) write(name, content string) {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(s.path(name), []byte(content), 0o755); err != nil {
		s.t.Fatal(err)
	}
}

// run runs a program in the repository, and returns its stdout.
func (s *scratch) run(program string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir = s.path("repo")
	cmd.Env = s.env
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	s.t.Log(stderr.String())
	return strings.TrimSpace(string(out))
}

func (s *scratch) commit() {
	s.run("git", "init", "-q", "-b", "main")
	s.run("git", "add", "-A")
	s.run("git", "commit", "-q", "-m", "Start")
}

// holds checks text for each of wants, and for the lack of those that start with "!".
func holds(t *testing.T, what, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if part, negated := strings.CutPrefix(want, "!"); strings.Contains(text, part) == negated {
			t.Errorf("%s: want %s in\n%.3000s", what, want, text)
		}
	}
}

const gemini = "gemini-cli"

const enableAll = `providers: {"codex-cli": enabled: true, "gemini-cli": enabled: true, "mistral-vibe": enabled: true}`
