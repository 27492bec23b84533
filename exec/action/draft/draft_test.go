package draft

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPlanIn(t *testing.T) {
	const plan = "phases: a: {}\n"
	const nested = "phases: a: prompt: \"\"\"\n\t```cue\n\tx\n\t```\n\t\"\"\"\n"
	for name, c := range map[string]struct{ message, want string }{
		"no fence":            {plan, plan},
		"among words":         {"Here:\n```cue\n" + plan + "```\nDone.", plan},
		"the last of two":     {"```cue\nphases: old: {}\n```\n```cue\n" + plan + "```", plan},
		"no language":         {"```\n" + plan + "```", plan},
		"never closed":        {"```cue\n" + plan, plan},
		"Windows line ends":   {"```cue\r\nphases: a: {}\r\n```\r\n", plan},
		"a fence in a prompt": {"```cue\n" + nested + "```", nested},
		"no plan":             {"I cannot do that.", ""},
		"another block":       {"The phases:\n```cue\nname: 1\n```", ""},
	} {
		if got := planIn(c.message); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSaveOverwritesNothing(t *testing.T) {
	root := t.TempDir()
	names := []string{"draft.cue", "draft-new.cue", "draft-new-new.cue"}
	for _, name := range names {
		path, err := Draft{Text: name}.Save(root, "")
		if want := filepath.Join(root, "plans", name); err != nil || path != want {
			t.Fatalf("saved to %s, want %s (%v)", path, want, err)
		}
	}
	for _, name := range names {
		if text, err := os.ReadFile(filepath.Join(root, "plans", name)); string(text) != name {
			t.Errorf("%s holds %q (%v)", name, text, err)
		}
	}
}
