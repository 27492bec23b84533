package report

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

// The bounds that keep a page quick to open.
const (
	// pageRoom is for all diffs, logs, handoffs and gate output together.
	pageRoom = 8 << 20
	logRoom  = 32 << 10
)

// urgency is above zero for a node that needs a person, and highest for one that has failed.
func urgency(n *view.Node) int {
	switch n.Group() {
	case view.Failed:
		return 2
	case view.Waiting:
		return 1
	}
	return 0
}

func (p *page) nodes() error {
	p.printf("<h2>Phases</h2>\n")
	// What needs a person comes first, and has the first claim on the room.
	order := p.view.Order()
	slices.SortStableFunc(order, func(a, b *view.Node) int { return urgency(b) - urgency(a) })
	changes := p.readChanges(order)
	for at, n := range order {
		p.readPatch(changes[at:])
		if err := p.ctx.Err(); err != nil {
			return err
		}
		open := markup("")
		if urgency(n) > 0 {
			open = " open"
		}
		p.printf("<details class=\"node %s\"%s><summary>", n.Group(), open)
		p.printf("<b><i>%s</i> %s <small>%s</small></b>", Mark(n.Group()), n.Name(), n.Planned().Title)
		for _, cell := range cells(n)[1:] {
			p.printf("<span>%s</span>", cell)
		}
		// A link to what is inside a details element opens it.
		p.printf("</summary><div id=n%d>\n", n.Index)
		p.node(n, changes[at])
		changes[at] = nil
		p.printf("</div></details>\n")
	}
	return nil
}

// link leads to a node's details.
func (p *page) link(n *view.Node) { p.printf("<a href=\"#n%d\">%s</a>", n.Index, n.Name()) }

func (p *page) node(n *view.Node, c *change) {
	if len(n.Needs) > 0 {
		p.printf("<p class=dim>Starts from")
		for _, need := range n.Needs {
			p.printf(" ")
			p.link(p.view.Node(need))
		}
		p.printf("</p>\n")
	}
	if cause := n.Cause(); cause != nil {
		p.printf("<aside>%s", cause.Message)
		if cause.Next != "" {
			p.printf("<br>Next: <code>%s</code>", cause.Next)
		}
		p.printf("</aside>\n")
		p.text(cause.Detail)
	}
	for _, flag := range n.Flags() {
		p.printf("<aside>Note: %s</aside>\n", flag)
	}
	if c.record != nil {
		p.record(c.record)
		p.diff(c)
	}
	// A page is wanted most when something is wrong, so a damaged record is only noted.
	if c.err != nil {
		p.printf("<aside>%s</aside>\n", c.err)
	}
	if log, cut := Tail(filepath.Join(p.Store.NodeDir(p.Name, n.ID), store.LogName), logRoom); log != "" || cut {
		p.printf("<details><summary>Log</summary>")
		if cut {
			p.printf("<p class=dim>This is its end. All of it: <code>phax logs %s %s</code></p>", p.Name, n.ID)
		}
		p.text(log)
		p.printf("</details>\n")
	}
}

func (p *page) record(r *record.Record) {
	if r.Handoff != "" {
		p.printf("<details><summary>Handoff</summary>")
		p.text(r.Handoff)
		p.printf("</details>\n")
	}
	for _, gate := range r.Gates {
		verdict := view.Done
		if !gate.Passed {
			verdict = view.Failed
		}
		p.printf("<details class=%s><summary>Gate <i>%s</i> <code>%s</code> ", verdict, Mark(verdict), gate.Command)
		p.printf("<small>%s, %s</small></summary>", gate.Surface, show.Span(time.Duration(gate.Took)))
		p.text(gate.Output)
		if gate.Output == "" {
			p.printf("<p class=dim>It printed nothing.</p>")
		}
		p.printf("</details>\n")
	}
}

// text shows a block of text, while there is room.
func (p *page) text(text string) {
	switch {
	case text == "":
	case len(text) > p.room:
		p.printf("<p class=dim>Left out, to keep this page small.</p>")
	default:
		p.room -= len(text)
		p.printf("<pre>%s</pre>", strings.TrimRight(text, "\n"))
	}
}
