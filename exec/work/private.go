package work

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/secret"
)

// PrivateAssignments returns the VAR=x words whose values are secrets that neither phax.cue nor the plan
// spells out: those of a person's own settings, which no commit and no job may hold.
func (m *Machine) PrivateAssignments(plan dag.Plan, config dag.Config) []string {
	words := Assignments(plan, config)
	if len(words) == 0 {
		return nil
	}
	var shared strings.Builder
	for _, file := range append([]string{"phax.cue"}, plan.Sources...) {
		if !filepath.IsAbs(file) {
			file = filepath.Join(m.Repo.Root, file)
		}
		text, _ := os.ReadFile(file)
		shared.Write(text)
	}
	masker := secret.OfAssignments(words)
	return slices.DeleteFunc(words, func(word string) bool {
		_, value, _ := strings.Cut(word, "=")
		return masker.String(word) == word || strings.Contains(shared.String(), value)
	})
}
