package markdown

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

func read(text string) (*tree.Node, diag.List) {
	var found diag.List
	return Plan("plan.md", text, &found), found
}

func TestSamples(t *testing.T) {
	var want string
	for _, name := range []string{"plan.md", "plan-windows.md", "plan-typed.md"} {
		text, _ := source.Read("../../testdata/plans/"+name, new(diag.List))
		plan, found := read(text)
		phases := plan.Get("phases")
		if want == "" {
			want = phases.JSON()
		}
		if phases.JSON() != want || len(found) > 0 || len(phases.All()) != 2 {
			t.Errorf("%s: %s\n%v", name, phases.JSON(), found)
		}
		got := plan.Get("context").Text()
		if got != "## Context\n\nAccountants want the monthly ledger in a spreadsheet." {
			t.Errorf("%s: context is %q", name, got)
		}
	}
	for _, kept := range []string{"One row per entry", "only if the feature list needs it", "## phase-99"} {
		if !strings.Contains(want, kept) {
			t.Errorf("no prompt holds %q", kept)
		}
	}
}

func TestHeadings(t *testing.T) {
	for _, heading := range []string{
		"## phase-02 — Two {#a}",
		"## Phase-2 - Two",
		"## PHASE 2: Two",
		"## Phase 2. Two ##",
		"## phase_02 – Two",
		"## phase 2 Two",
		"##phase-02—Two",
		"##\u00a0Phase\u00a02 — Two",
		"## **Phase 2 — Two**",
		"## **Phase 2:** Two",
		"## 2. Phase 2 -- Two",
		"# Phase 2 — Two",
		"Phase 2 — Two\n---",
		"<details>\n\n## phase-02 — Two", "### phase-02 — Two\n**Recommended model:** opus",
	} {
		plan, found := read("# T\n## phase-01 — One\nFirst.\n\n" + heading + "\nSecond.\n")
		two := plan.Get("phases", "phase-02")
		if two.Get("title").Text() != "Two" || two.Get("prompt").Text() != "Second." || len(found) > 0 {
			t.Errorf("%q: %s\n%v", heading, plan.JSON(), found)
		}
	}
}

func TestNothingIsDroppedSilently(t *testing.T) {
	for rest, want := range map[string]string{
		"## Phase 1 — Again\nx":                              "error: phase-01 is on both line 2 and line 5",
		"```\ncode\n## phase-02 — Two\nx":                    "plan.md:5:1: error: this code block is never closed",
		"```\ncode\n## phase-02 — Two\n```go\nx\n```\n":      "plan.md:7:1: warning",
		"<!--\n## phase-02 — Two\n-->":                       "plan.md:6:1: warning",
		"**Phase 2 — Two**\nx":                               "plan.md:5:1: warning",
		"### Phase 2 — Two\nx":                               "plan.md:5:1: warning",
		"- item\n\n  ## phase-02 — Two":                      "plan.md:7:1: warning",
		"## phse-02 — Two\nx":                                "plan.md:5:1: warning",
		"## Step 2\nx":                                       "plan.md:5:1: warning",
		"## Phases 2-3\nx":                                   "plan.md:5:1: warning",
		"**Files to edit:** `a.go`":                          "plan.md:5:1: warning",
		"### Planned files to edit: a.go":                    "plan.md:5:1: warning",
		"### Commit subject: fix it":                         "plan.md:5:1: warning",
		"**Recommended model:** claude-x · **Effort:** high": "plan.md:5:1: warning",
		"### Files to edit\nChange a.go first.":              "plan.md:5:1: warning",
		"## Phase two\nx":                                    "plan.md:5:1: warning",
		"## Phse 2\n**Recommended model:** opus":             "plan.md:5:1: error",
		"## Step 2\n### Commit subject\nx":                   "plan.md:6:1: error",
		"### Commit subject\na\n### Commit subject\nb":       "plan.md:7:1: error",
		"## phase-02 — Empty\n":                              "error: phase-02 has no text",
		"### Planned files to edit\n- whatever is needed\n":  "plan.md:6:3: warning",
	} {
		if _, found := read("# T\n## phase-01 — One\nFirst.\n\n" + rest); !strings.Contains(found.Error(), want) {
			t.Errorf("%q: %v", rest, found)
		}
	}
}

func TestLooseLabels(t *testing.T) {
	plan, found := read("# T\nRecommended model: `opus`\n## phase-01\n**Effort:** High (hard)\n\n**Model:** User\n" +
		"### Planed files to create (2)\n- a\n\n**Files to edit:**\n- b\n## Commit subject\n```\nfix: c\n```\n")
	want := `{"effort":"high","prompt":"**Model:** User",` +
		`"files":{"create":["a"],"edit":["b"]},"commit":{"subject":"fix: c"}}`
	got := plan.Get("phases", "phase-01").JSON()
	if got != want || plan.Get("model").Text() != "opus" || len(found) > 0 {
		t.Errorf("%s\n%v", plan.JSON(), found)
	}
	if _, found := read("---\nstatus: Draft\n# T\n## phase-01\nx\n\n---\n"); !found.Failed() {
		t.Error("front matter without an end was read as text")
	}
}

func TestFileLists(t *testing.T) {
	for list, want := range map[string][]string{
		"- `a b.go` — why\n* pkg/__init__.py (new)\n1. [ ] c.go: why":   {"a b.go", "pkg/__init__.py", "c.go"},
		"- `a.go`, `b.go` and `c.go` for `Type`\n  - `nested.go`":       {"a.go", "b.go", "c.go"},
		"- **a.go**\n- [b.go](../b.go)\n- src/**/*.go\n- Makefile":      {"a.go", "b.go", "src/**/*.go", "Makefile"},
		"- docs/my notes.md\n- a.go for the parser\n- app/[id].tsx":     {"docs/my notes.md", "a.go", "app/[id].tsx"},
		"- none.go\n- none_test.go\n\nNot these:\n\n- not `b.go`":       {"none.go", "none_test.go"},
		"`a.go`\nb.go\n\nThat is all there is.":                         {"a.go", "b.go"},
		"- (none)\n- None.\n- _(none — see `a.go`)_\n- n/a":             nil,
		"- a.go (`b.go` calls it)\n- `c.go`: `T.run` and\n  `d.go` too": {"a.go", "c.go"},
		"(none)": nil,
	} {
		plan, found := read("## phase-01\nx\n### Planned files to edit\n\n" + list + "\n\n---\n")
		if got := plan.Get("phases", "phase-01", "files", "edit").Texts(); !slices.Equal(got, want) || len(found) > 0 {
			t.Errorf("%q: %q\n%v", list, got, found)
		}
	}
}

func TestNoFileIsDroppedSilently(t *testing.T) {
	for _, list := range []string{
		"| File | Why |\n|---|---|\n| `b.go` | x |",
		"```\nb.go\n```",
		"    b.go",
		"> - b.go",
		"- Backend:\n  - `b.go`",
		"- `src/`\n  - b.go",
		"- a.go\n\n**Tests:**\n\n- b.go",
		"#### Tests\n\n- b.go",
		"- a.go and b.go",
		"- `a.go` (new), `b.go` (new)",
		"- `a.go` → `b.go`",
	} {
		_, found := read("## phase-01\nx\n### Planned files to edit\n\n" + list + "\n")
		if !strings.Contains(found.Error(), "warning: b.go is passed on as text") {
			t.Errorf("%q: %v", list, found)
		}
	}
}

// Whatever is around them, prose and phases reach the plan or are reported.
func TestProseIsKept(t *testing.T) {
	pieces := []string{
		"# Title", "## Notes", "### Detail", "### Planned files to edit", "**Commit subject**",
		"## Required commands", "- `a.go`", "  - b", "- (none)",
		"**Recommended effort:** low", "---", "===", "```", "> quote",
		"<div>", "", "", "##", "-", "status: x", "    indented",
	}
	rapid.Check(t, func(t *rapid.T) {
		some := func() string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "lines"), "\n")
		}
		first := "\n\n## phase-01 — One\n" + some() + "\n\nthe marker of prose\n\n" + some()
		plan, found := read(some() + first + "\n## phase-02 — Two\nx\n" + some())
		isWhole := len(plan.Get("phases").All()) == 2 && strings.Contains(plan.JSON(), "the marker of prose")
		if len(found) == 0 && plan.Get("phases") != nil && !isWhole {
			t.Errorf("the plan is %s", plan.JSON())
		}
	})
}
