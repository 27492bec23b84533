package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// TestChange is a work's change of a file that has to do with tests. A version with no ID is no file.
type TestChange struct {
	Path string
	Kind TestKind
	// Input is the file as the node got it, and Now as the work has it.
	Input, Now git.Object
}

// testsIn returns the part of a version that is tests or their settings.
func (c TestChange) testsIn(version git.Object) string {
	content := string(version.Data)
	switch {
	case version.ID == "":
		return ""
	case c.Kind == InlineTests:
		return strings.Join(rustTests(content), "")
	case c.Kind == InlineSettings:
		return settingsReader(c.Path)(content)
	}
	return content
}

// oldTestsIn is testsIn without the test cases that the input lacks.
func (c TestChange) oldTestsIn(version git.Object) string {
	original := c.testsIn(c.Input)
	// In data and snapshots every line counts.
	if len(caseNames(original)) == 0 {
		return c.testsIn(version)
	}
	return withoutNewCases(c.testsIn(version), original)
}

// MayWeaken reports whether the change from the version before may keep a test of the input from failing.
// Adding a test cannot, nor can editing one that the work has added.
func (c TestChange) MayWeaken(before git.Object) bool {
	switch {
	case c.Kind == SettingsFile:
		return true
	case c.Kind == InlineSettings:
		return c.testsIn(before) != c.testsIn(c.Now)
	case c.Kind == InlineTests && c.testsIn(c.Input) == "":
		return false
	case c.Input.ID == "":
		return len(steering().FindAll(c.Now.Data, -1)) > len(steering().FindAll(before.Data, -1))
	case c.Kind == TestFile && (c.Now.ID == "" || c.Now.ID == before.ID):
		// It is deleted, or its mode has changed, which may keep a script from being run.
		return true
	}
	return c.oldTestsIn(before) != c.oldTestsIn(c.Now)
}

// StaysInFolder reports whether the file can bear only on the tests in its own folder, and below it.
func (c TestChange) StaysInFolder() bool {
	return path.Base(c.Path) == "conftest.py" || strings.HasSuffix(c.Path, "_test.go")
}

// WithTestsOf returns the file's content with the tests of another version, and whether there is then such a file.
func (c TestChange) WithTestsOf(version git.Object) (content string, exists bool) {
	if c.Kind == InlineTests && c.Now.ID != "" {
		return withRustTests(string(c.Now.Data), string(version.Data)), true
	}
	return string(version.Data), version.ID != ""
}

// LostTests returns a sentence for each of changes that deletes or skips tests. A test that has moved is not lost.
func LostTests(changes []TestChange, isExempt func(TestChange) bool) (sentences []string) {
	addedNames := map[string]bool{}
	blobs := map[git.ID]bool{}
	for _, c := range changes {
		blobs[c.Now.ID] = true
		for _, name := range c.namesOnlyIn(c.Now, c.Input) {
			addedNames[name] = true
		}
	}
	for _, c := range changes {
		if isExempt(c) {
			continue
		}
		removed := c.namesOnlyIn(c.Input, c.Now)
		lost := slices.DeleteFunc(slices.Clone(removed), func(name string) bool { return addedNames[name] })
		moved := blobs[c.Input.ID] || len(removed) > 0 && len(lost) == 0
		switch {
		case c.Kind == TestFile && c.Now.ID == "" && !moved:
			sentences = append(sentences, fmt.Sprintf("the test %s was deleted, which was not planned", c.Path))
		case len(lost) > 0:
			names := strings.Join(fault.FirstFew(lost), ", ")
			sentences = append(sentences, fmt.Sprintf("%s has lost tests, which was not planned: %s", c.Path, names))
		}
		if c.skipsMore() {
			sentences = append(sentences, fmt.Sprintf("%s now skips tests, which was not planned", c.Path))
		}
	}
	return sentences
}

// namesOnlyIn returns the names of the test cases that one version has and the other lacks.
func (c TestChange) namesOnlyIn(version, other git.Object) []string {
	others := setOf(caseNames(c.testsIn(other)))
	return slices.DeleteFunc(caseNames(c.testsIn(version)), func(name string) bool { return others[name] })
}

func (c TestChange) skipsMore() bool {
	isSettings := c.Kind == SettingsFile || c.Kind == InlineSettings
	if !isSettings && c.testsIn(c.Input) == "" {
		return false
	}
	skips := func(version git.Object) int { return len(skipping().FindAllString(c.oldTestsIn(version), -1)) }
	return skips(c.Now) > skips(c.Input)
}
