package prompt

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/exec/repo/git"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestHeadingsAsModelsWriteThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var message strings.Builder
		var want []string
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		for _, heading := range headings {
			title := strings.TrimPrefix(heading, "## ")
			present := []string{heading, "### " + title + ":", "# " + strings.ToUpper(title), "  ## **" + title + "**"}
			absent := []string{"", "As for " + heading, "```" + end + heading + end + "```"}
			form := rapid.SampledFrom(slices.Concat(present, absent)).Draw(t, "form")
			if slices.Contains(absent, form) {
				want = append(want, heading)
			}
			message.WriteString(form + end + rapid.StringMatching(`[^#\x60]*`).Draw(t, "body") + end)
		}
		if got := MissingHeadings(message.String()); !slices.Equal(got, want) {
			t.Fatalf("missing %q, want %q", got, want)
		}
	})
}

func TestQuestion(t *testing.T) {
	for message, want := range map[string]string{
		"Stuck.\n## Decision needed\nTabs?\n\nOr spaces?\n":      "Tabs?\n\nOr spaces?",
		"## Decision needed\nWhich?\n### Options\n- a\n- b":      "Which?\n### Options\n- a\n- b",
		"## Decision needed\nNone.\n## Exact locations\nhere":    "",
		"## Decision needed\nWhich?\n## Exact locations\nhere":   "Which?",
		"I could have written ## Decision needed, and did not.":  "",
		"The format is:\n```\n## Decision needed\nWhich?\n```\n": "",
	} {
		if got := Question(message); got != want {
			t.Errorf("Question(%q) = %q, want %q", message, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for message, want := range map[string]bool{
		"I added `a.go`.": true, "See a.go:12": true, "It needed a.go.": true,
		"I added data.go": false, "I added a.go.orig": false, "I added /work/tree/a.go": true,
	} {
		if got := Names(message, "a.go"); got != want {
			t.Errorf("Names(%q) = %v", message, got)
		}
	}
}

func TestKeptSide(t *testing.T) {
	c := git.Conflict{Path: "left/logo.png", Ours: git.Version{Side: "left"}, Theirs: git.Version{Side: "right"}}
	for message, want := range map[string]string{
		"Kept left/logo.png from right":                               "right",
		"Done.\r\n- Kept `left/logo.png` from `left`.\r\n":            "left",
		"1. **Kept left/logo.png from right**":                        "right",
		"> **Kept** _left/logo.png_ from **`right`**":                 "right",
		"```\nKept left/logo.png from left\n```":                      "left",
		"`kept left/logo.png from left`.":                             "left",
		"I did not keep left/logo.png from left":                      "",
		"I have not Kept left/logo.png from left":                     "",
		"Kept left/logo.png from left?":                               "",
		"Kept left/logo.png from left would be wrong":                 "",
		"~~Kept left/logo.png from left~~":                            "",
		"- [ ] Kept left/logo.png from left":                          "",
		"Kept _left/logo.png from left":                               "",
		"Kept left/logo.png from theirs":                              "",
		"Kept left/logo.png":                                          "",
		"Kept left/logo.png from left\nKept left/logo.png from right": "",
	} {
		if got, _ := KeptSide(message, c); got.Side != want {
			t.Errorf("KeptSide(%q) = %q, want %q", message, got.Side, want)
		}
	}
}

func TestFindingsAreBounded(t *testing.T) {
	many := "[" + strings.Repeat(`{"message": "é"},`, 50000) + "{}]"
	got := Findings([]byte(many))
	startsWhole := strings.HasPrefix(got, `{"message":"é"}`+"\n")
	if len(got) > 17<<10 || !startsWhole || !strings.HasSuffix(got, "more findings") {
		t.Errorf("got %d bytes, ending in %q", len(got), got[len(got)-30:])
	}
	for _, output := range []string{"", "not JSON", "{}", "[]", `"text"`} {
		if got := Findings([]byte(output)); got != "" {
			t.Errorf("Findings(%q) = %q", output, got)
		}
	}
}
