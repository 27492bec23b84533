package review

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// page is a review being written, with a bound on each text and on each list.
type page struct {
	strings.Builder
	maxText, maxItems int
}

func unboundedPage() *page { return &page{maxText: math.MaxInt, maxItems: math.MaxInt} }

const (
	// maxEdges is the most that GitHub draws in one graph.
	maxEdges = 500
	// lineBytes is the length of a title, and what is kept of any other line however short the page.
	lineBytes = 200
)

// Markdown returns the whole review.
func (r *Review) Markdown() string { return r.write(unboundedPage(), "") }

// Within returns the review, with a Mermaid graph, in at most limit bytes. It shortens
// texts and lists first, then leaves out the graph, and last the later phases.
func (r *Review) Within(limit int, mermaid string) string {
	if strings.Count(mermaid, " --> ") > maxEdges || len(mermaid) > limit/3 {
		mermaid = ""
	}
	text := r.write(unboundedPage(), mermaid)
	if len(text) <= limit {
		return text
	}
	note := fmt.Sprintf("This review is shortened to fit. %s prints all of it.\n", code("phax review-handoff "+r.Name))
	limit -= len(note) + 1
	for _, p := range []*page{{maxText: 4000, maxItems: 50}, {maxText: 600, maxItems: 10}, {maxText: 0, maxItems: 3}} {
		if text := r.write(p, mermaid); len(text) <= limit {
			return text + note
		}
	}
	// With no texts and no graph there is no code block, so any line's end is a safe place to cut.
	text = r.write(&page{maxText: 0, maxItems: 3}, "")
	text = text[:max(0, min(len(text), limit))]
	return text[:strings.LastIndexByte(text, '\n')+1] + "\n" + note
}

func (r *Review) write(p *page, mermaid string) string {
	p.printf("# %s\n\n", words(clip(cmp.Or(r.Title, r.Name), lineBytes)))
	if r.State != state.ReviewOpen {
		p.printf("- Run: %s, so %s does not hold this work\n", code(string(r.State)), code(r.Branch))
	} else {
		tip := cmp.Or(r.Tip.Short(), "no commit")
		p.printf("- Branch: %s at %s, from %s\n", code(r.Branch), code(tip), code(r.Base.Short()))
	}
	if r.Tip != r.Commit {
		p.printf("- The branch was changed after phax left it at %s. ", code(r.Commit.Short()))
		p.printf("The phases below do not cover that change.\n")
	}
	p.printf("- Result: **%s**\n", r.Verification)
	if len(r.Gates) > 0 {
		p.gates("Final gates", r.Gates, r.Surfaces)
	}
	list(p, "Granted beyond the default", r.Grants, p.line)
	p.printf("- Cost: $%.2f\n\n", r.CostUSD)
	if mermaid != "" {
		p.WriteString(block("mermaid", mermaid))
	}
	if r.Compliance != nil {
		p.compliance(r.Compliance)
	}
	for _, phase := range r.Phases {
		p.phase("Phase", phase)
	}
	for _, repair := range r.Repairs {
		p.phase("Repair of", repair)
	}
	return p.String()
}

func (p *page) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

// line is code for a text that has a line to itself.
func (p *page) line(text string) string { return code(clip(text, max(p.maxText, lineBytes))) }

func (p *page) quote(label, text string) {
	if p.maxText > 0 && strings.TrimSpace(text) != "" {
		p.printf("%s:\n\n%s", label, block("text", clip(text, p.maxText)))
	}
}

func list[T any](p *page, label string, items []T, show func(T) string) {
	if len(items) == 0 {
		return
	}
	p.printf("- %s:\n", label)
	for _, item := range items[:min(len(items), p.maxItems)] {
		p.printf("  - %s\n", show(item))
	}
	if len(items) > p.maxItems {
		p.printf("  - and %d more\n", len(items)-p.maxItems)
	}
}

func (p *page) gates(label string, gates []record.Gate, surfaces []string) {
	list(p, label, gates, func(g record.Gate) string {
		return fmt.Sprintf("%s passed (%s)", p.line(g.Command), words(g.Surface))
	})
	p.printf("- Verified surfaces: %s\n", words(cmp.Or(strings.Join(surfaces, ", "), "none")))
}

func (p *page) phase(kind string, phase Phase) {
	p.printf("## %s %s", kind, code(phase.ID))
	if phase.Title != "" {
		p.printf(": %s", words(clip(phase.Title, lineBytes)))
	}
	p.printf("\n\n")
	if phase.Commit == "" {
		p.printf("- Not finished: %s\n- Cost: $%.2f\n\n", code(string(phase.State)), phase.CostUSD)
		p.quote("Intent", phase.Intent)
		return
	}
	p.printf("- Commit: %s (%s); files changed: %d\n", code(phase.Commit.Short()), phase.Outcome, len(phase.Changes))
	p.printf("- Cost: $%.2f", phase.CostUSD)
	if phase.Model != "" {
		p.printf(", with %s", code(phase.Model))
	}
	p.printf("\n")
	if phase.awaitsApproval {
		p.printf("- **Waits for approval**\n")
	}
	list(p, "**Deviations from the planned files**", phase.Deviations, func(d Deviation) string {
		if d.Reason == "" {
			return fmt.Sprintf("%s was %s; no reason is given", p.line(d.Path), words(d.What))
		}
		return fmt.Sprintf("%s was %s; the agent says: %s", p.line(d.Path), words(d.What), p.line(d.Reason))
	})
	list(p, "**Changed tests**", phase.ChangedTests, func(c git.Change) string {
		return p.line(c.Path) + " " + words(string(c.Action))
	})
	list(p, "Notes", phase.Flags, p.line)
	if len(phase.Gates) > 0 {
		p.gates("Gates", phase.Gates, phase.Surfaces)
	} else {
		p.printf("- Gates: none ran, so this commit is not verified\n")
	}
	p.security(phase.Security)
	p.printf("\n")
	for _, edit := range phase.TestEdits[:min(len(phase.TestEdits), p.maxItems)] {
		p.quote("A fix's edit, without which the gates fail", edit.Diff)
	}
	p.quote("Intent", phase.Intent)
	p.quote("Handoff", phase.Handoff)
}

func (p *page) security(s Security) {
	p.printf("- Security: %s", words(string(s.Work)))
	if s.Gates != s.Work {
		p.printf(", gated again as %s", words(string(s.Gates)))
	}
	p.printf("\n")
	list(p, "Left open", s.Gaps, words)
}

// Markdown returns the verdict as the review shows it.
func (c *Compliance) Markdown() string {
	p := unboundedPage()
	p.compliance(c)
	return p.String()
}

func (p *page) compliance(c *Compliance) {
	p.printf("## Compliance with the plan\n\n")
	p.printf("- Verdict: **%s**, the opinion of %s on %s ($%.2f)\n",
		c.Verdict, code(c.Model), code(c.Commit.Short()), c.CostUSD)
	list(p, "Findings", c.Findings, func(f Finding) string { return p.line(f.Phase) + ": " + p.line(f.Text) })
	p.printf("\n")
	p.quote("Summary", c.Summary)
}
