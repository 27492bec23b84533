package guard

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

var (
	rustTestMark = lazily(`^\s*#\[cfg\((?:all\()?test\b|^#\[(?:\w+::)?test\b`)

	pythonSection = lazily(`^\[(?:tool[.:])?(?:pytest|coverage|tox)\b`)
	cargoSection  = lazily(`^\[\[test\]\]`)
	cargoLine     = lazily(`(?m)^\s*(?:test|doctest|autotests|harness|runner|default-members)\s*=.*`)
	mavenPart     = lazily(`(?s)<artifactId>maven-(?:surefire|failsafe)-plugin<.*?</plugin>|` +
		`<(?:skipTests|skipITs|maven\.test\.[\w.]+)>[^<]*`)
	// testBlock opens the settings of tests in a build script.
	testBlock = lazily(`^\s*(?:test\s*[:{.]|tasks\b.*\b[tT]est\b|.*\bTestTask\b|.*\bRSpec::)`)
)

// settingsReader returns what picks the test settings out of a manifest, or nil for a file that has none.
func settingsReader(file string) func(content string) string {
	name := path.Base(file)
	switch {
	case name == "package.json":
		return packageSettings
	case name == "pyproject.toml" || name == "setup.cfg":
		return func(content string) string { return sectionsOf(content, pythonSection) }
	case name == "Cargo.toml" || strings.HasSuffix("/"+file, "/.cargo/config.toml"):
		return func(content string) string {
			return sectionsOf(content, cargoSection) + strings.Join(cargoLine().FindAllString(content, -1), "\n")
		}
	case name == "pom.xml":
		return func(content string) string { return strings.Join(mavenPart().FindAllString(content, -1), "\n") }
	case name == "Rakefile" || strings.HasPrefix(name, "build.gradle") || strings.HasPrefix(name, "vite.config."):
		return testBlocks
	}
	return nil
}

func packageSettings(content string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(content), &fields) != nil {
		return content
	}
	var settings []string
	for _, key := range []string{"jest", "mocha", "ava", "tap", "c8", "nyc"} {
		if value, has := fields[key]; has {
			settings = append(settings, key, string(value))
		}
	}
	return strings.Join(settings, "\n")
}

// sectionsOf returns the sections of a TOML or INI file whose headings match.
func sectionsOf(content string, heading pattern) string {
	var sections strings.Builder
	inside := false
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "[") {
			inside = heading().MatchString(line)
		}
		if inside && !isBlank(line) {
			sections.WriteString(line)
		}
	}
	return sections.String()
}

func testBlocks(content string) string {
	var blocks []string
	lines := linesOf(content)
	for i, line := range lines {
		if testBlock().MatchString(line) {
			blocks = append(blocks, strings.TrimSpace(textOf(lines, blockAt(lines, i))))
		}
	}
	return strings.Join(blocks, "\n")
}

func textOf(lines []string, s span) string { return strings.Join(lines[s.start:s.end], "") }

// rustTestItems returns the items of a Rust file that only tests compile, with their attributes.
func rustTestItems(lines []string) (items []span) {
	for i := 0; i < len(lines); i++ {
		if !rustTestMark().MatchString(lines[i]) {
			continue
		}
		item := span{start: blockAt(lines, i).start, end: rustItemEnd(lines, i)}
		if len(items) > 0 {
			item.start = max(item.start, items[len(items)-1].end)
		}
		items = append(items, item)
		i = item.end - 1
	}
	return items
}

// rustItemEnd goes by the closing line and not by indentation alone, since a test's raw string may have none.
func rustItemEnd(lines []string, mark int) int {
	depth := indentOf(lines[mark])
	opened := false
	for i := mark; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		if indentOf(lines[i]) != depth || text == "" {
			continue
		}
		if opened && (text == "}" || text == "};") || !opened && strings.ContainsAny(text[len(text)-1:], ";,}") {
			return i + 1
		}
		opened = opened || strings.HasSuffix(text, "{")
	}
	return len(lines)
}

func rustTests(content string) (tests []string) {
	lines := linesOf(content)
	for _, item := range rustTestItems(lines) {
		tests = append(tests, textOf(lines, item))
	}
	return tests
}

// withRustTests returns the code of content with the tests of other.
func withRustTests(content, other string) string {
	tests := rustTests(other)
	lines := linesOf(content)
	items := rustTestItems(lines)
	inPlace := len(items) == len(tests)
	for i, item := range items {
		clear(lines[item.start:item.end])
		if inPlace {
			lines[item.start] = tests[i]
		}
	}
	code := strings.Join(lines, "")
	if inPlace {
		return code
	}
	return strings.Join(slices.Insert(tests, 0, strings.TrimRight(code, "\n")+"\n"), "\n")
}
