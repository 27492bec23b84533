package report

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// The bounds that keep a page quick to open.
const (
	// pageRoom is for all diffs, logs, handoffs and gate output together.
	pageRoom = 8 << 20
	logRoom  = 32 << 10
)

func (p *page) nodes() error {
	p.printf("<h2>Phases</h2>\n")
	// What needs a person comes first, and has the first claim on the room.
	order, rank := Order(p.run.Nodes), func(i int) int {
		return slices.Index([]string{"waiting", "failed"}, Group(p.run.Nodes[i].State))
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(b) - rank(a) })
	titles := map[string]string{}
	for _, phase := range p.run.Spec.Plan.Phases {
		titles[phase.ID] = phase.Title
	}
	changes := p.readChanges(order)
	for at, i := range order {
		p.readPatch(changes[at:])
		if err := p.ctx.Err(); err != nil {
			return err
		}
		n, open := &p.run.Nodes[i], markup("")
		if rank(i) >= 0 {
			open = " open"
		}
		p.printf("<details class=\"node %s\"%s><summary><b><i>%s</i> %s <small>%s</small></b>", Group(n.State), open, Mark(n.State), Name(n.Vertex), titles[n.ID])
		for _, cell := range cells(*n)[1:] {
			p.printf("<span>%s</span>", cell)
		}
		// A link to what is inside a details element opens it.
		p.printf("</summary><div id=n%d>\n", i)
		p.node(n, changes[at])
		changes[at] = nil
		p.printf("</div></details>\n")
	}
	return nil
}

func (p *page) node(n *state.Node, c *change) {
	if len(n.Needs) > 0 {
		p.printf("<p class=dim>Starts from")
		for _, need := range n.Needs {
			p.printf(" <a href=\"#n%d\">%s</a>", p.run.Index(need), Name(p.run.Node(need).Vertex))
		}
		p.printf("</p>\n")
	}
	if cause, next := causeOf(p.run, *n); cause != "" {
		p.printf("<aside>%s", cause)
		if next != "" {
			p.printf("<br>Next: <code>%s</code>", next)
		}
		p.printf("</aside>\n")
	}
	switch n.State {
	case state.Broken:
		p.text(n.Error.Detail)
	case state.AwaitingAnswer:
		p.text(n.Question.Text)
	}
	if n.Result != nil {
		for _, flag := range n.Result.Flags {
			p.printf("<aside>Note: %s</aside>\n", flag)
		}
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
		verdict := state.Done
		if !gate.Passed {
			verdict = state.Broken
		}
		p.printf("<details class=%s><summary>Gate <i>%s</i> <code>%s</code> <small>%s, %s</small></summary>", verdict, Mark(verdict), gate.Command, gate.Surface, show.Span(time.Duration(gate.Took)))
		if p.text(gate.Output); gate.Output == "" {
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
