package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

// checkGenerated compares a file, named from the root of the module, with what it should be. With -update it writes it.
func checkGenerated(t *testing.T, name, want string) {
	t.Helper()
	path := filepath.Join("../..", name)
	got, _ := os.ReadFile(path)
	switch {
	case string(got) == want:
	case !*update:
		t.Errorf("%s is out of date: run make generate\n%s", name, diff.Diff(name, got, "generated", []byte(want)))
	default:
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestGeneratedContract(t *testing.T) {
	model := newParser(&commandLine{}).Model
	checkGenerated(t, "cmd/phax/phax.usage.kdl", usageKDL(model))
	checkGenerated(t, "docs/cli/reference.md", commandReference(model))

	const begin, end = "<!-- commands -->\n", "<!-- /commands -->"
	readme, err := os.ReadFile("../../README.md")
	before, rest, _ := strings.Cut(string(readme), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("README.md has no block between %q and %q (%v)", begin, end, err)
	}
	checkGenerated(t, "README.md", before+begin+"\n"+commandOverview(model, "docs/cli/reference.md")+"\n"+end+after)
}
