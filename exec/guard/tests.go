package guard

import (
	"path"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
)

// Tests knows a project's tests by their paths.
type Tests struct{ tests, settings []string }

// TestsOf returns what a config says that a test is.
func TestsOf(config *dag.Config) Tests {
	return Tests{tests: config.Tests, settings: config.TestSettings}
}

// TestKind says what a file has to do with tests.
type TestKind int

// The kinds.
const (
	// NoTest is any other file.
	NoTest TestKind = iota
	// TestFile holds tests, their data or their snapshots.
	TestFile
	// SettingsFile says which tests run, and how.
	SettingsFile
	// InlineTests is a source file that may hold tests beside its code.
	InlineTests
	// InlineSettings is a manifest that may hold test settings among others.
	InlineSettings
)

// Kind returns what the file at a path has to do with tests.
func (t Tests) Kind(file string) TestKind {
	isTest, testsSay := lastMatch(t.tests, file)
	isSettings, settingsSay := lastMatch(t.settings, file)
	switch {
	case testsSay && !isTest:
		return NoTest
	case isSettings:
		return SettingsFile
	case isTest:
		return TestFile
	case path.Ext(file) == ".rs":
		return InlineTests
	case !settingsSay && settingsReader(file) != nil:
		return InlineSettings
	}
	return NoTest
}

// lastMatch reports whether any of entries covers a file, and whether the last that does includes it.
func lastMatch(entries []string, file string) (included, found bool) {
	for _, entry := range slices.Backward(entries) {
		glob, excludes := strings.CutPrefix(entry, "!")
		if dag.Match(glob, file) {
			return !excludes, true
		}
	}
	return false, false
}

// Among returns the changes of files that are all tests, or all test settings.
func (t Tests) Among(changes []git.Change) []git.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		kind := t.Kind(c.Path)
		return kind != TestFile && kind != SettingsFile
	})
}
