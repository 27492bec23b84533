package guard

import (
	"slices"
	"strings"
)

// Test cases are found by the look of their lines, which is much the same in all formatted code.
var (
	// declarations match the first line of a test case, and capture its name.
	declarations = []pattern{
		lazily(`^func (?:\([^)]*\) )?((?:Test|Fuzz|Example|Benchmark)\w*)\(`),
		lazily(`^\s*(?:async )?def (test\w*)`),
		lazily(`^class (Test\w*|\w+Test(?:s|Case)?)\b`),
		lazily(`^\s*(?:t\.Run|it|test|describe|context|specify)(?:\.\w+)*[( ]\s*(["'` + "`" + `].*["'` +
			"`" + `])`),
	}
	// annotation makes the function after it a test case, whatever its name.
	annotation = lazily(`^\s*(?:#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized|Repeated)?Test\b)`)
	function   = lazily(`\b(?:fn|void|fun) (\w+)`)
	decorator  = lazily(`^\s*(?:@|#\[)`)
	comment    = lazily(`^\s*(?:// |# )`)
	closer     = lazily(`^\s*(?:[)\]}]|end\b)`)
	importing  = lazily(`^\s*(?:import |from \S+ import |use |require(?:_relative)? |"[\w./-]+"\s*$)`)
	// steering is what lets a new test decide whether others run.
	steering = lazily(`(?m)^func (?:TestMain|init)\(|\b(?:it|test|describe)\.only\b|` +
		`^\s*(?:fit|fdescribe)[( ]|\b(?:os\._?[eE]xit|process\.exit|System\.exit|pytest\.exit)\(`)
	// skipping is what keeps a test from running.
	skipping = lazily(`(?m)\.Skip(?:f|Now)?\(|^//go:build ignore|` +
		`\b(?:it|test|describe|t|this|pytest)\.(?:skip|todo|only|xfail|fixme)|^\s*x(?:it|test|describe|context)\b|` +
		`\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\b[sS]kipTest\b|\bskip: |` +
		`#\[ignore\b|@(?:Disabled|Ignore)\b|^\s*(?:skip|pending)(?:$|\(| ["'])|^func TestMain\(|` +
		`collect_ignore|--ignore|--deselect|IgnorePatterns|skipTests|test\.skip|\b(?:auto)?tests? *= *false`)
)

// span is the lines from start up to end.
type span struct{ start, end int }

// testCase is a test function, or a group of them.
type testCase struct {
	name string
	span
}

func linesOf(content string) []string { return slices.Collect(strings.Lines(content)) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// casesIn returns the test cases among lines, those inside others too.
func casesIn(lines []string) (cases []testCase) {
	annotated := false
	for i, line := range lines {
		annotated = annotated || annotation().MatchString(line)
		patterns := declarations
		if annotated {
			patterns = []pattern{function}
		}
		for _, declaration := range patterns {
			if match := declaration().FindStringSubmatch(line); match != nil {
				cases = append(cases, testCase{name: match[1], span: blockAt(lines, i)})
				annotated = false
			}
		}
	}
	return cases
}

// blockAt returns a line with the decorators above it, the lines indented below it, and the one that closes those.
func blockAt(lines []string, at int) span {
	block := span{start: at, end: at + 1}
	for block.start > 0 && decorator().MatchString(lines[block.start-1]) {
		block.start--
	}
	depth := indentOf(lines[at])
	for i := at + 1; i < len(lines); i++ {
		if isBlank(lines[i]) {
			continue
		}
		closes := indentOf(lines[i]) == depth && closer().MatchString(lines[i])
		if indentOf(lines[i]) <= depth && !closes {
			break
		}
		block.end = i + 1
	}
	return block
}

// caseNames returns the names of the test cases in content.
func caseNames(content string) (names []string) {
	for _, c := range casesIn(linesOf(content)) {
		names = append(names, c.name)
	}
	return names
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// withoutNewCases returns what content has of the tests in original: all but the
// test cases and the imports that original lacks.
func withoutNewCases(content, original string) string {
	oldNames := setOf(caseNames(original))
	isOld := func(c testCase) bool { return oldNames[c.name] }
	lines := linesOf(content)
	cases := casesIn(lines)
	kept := slices.Clone(lines)
	for _, c := range cases {
		// A new group around an old test may skip it.
		block := lines[c.start:c.end]
		if isOld(c) || slices.ContainsFunc(casesIn(block), isOld) || steering().MatchString(textOf(lines, c.span)) {
			continue
		}
		for c.start > 0 && (isBlank(lines[c.start-1]) || comment().MatchString(lines[c.start-1])) {
			c.start--
		}
		clear(kept[c.start:c.end])
	}
	if len(cases) > 0 {
		oldLines := setOf(linesOf(original))
		for i, line := range lines[:cases[0].start] {
			if importing().MatchString(line) && !oldLines[line] {
				kept[i] = ""
			}
		}
	}
	return strings.Join(kept, "")
}
