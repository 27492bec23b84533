package report

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html"
	"io"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

//go:embed page.css
var css string

// Sources are where a page finds what the journal does not hold.
type Sources struct {
	Repo   *git.Repo
	Store  store.Store
	Masker *secret.Masker
}

type page struct {
	Report
	Sources
	ctx context.Context
	// out keeps its first error for Flush.
	out      *bufio.Writer
	critical map[string]bool
	// room is what is left of pageRoom.
	room int
}

// markup is text that printf leaves as it is.
type markup string

// printf masks and escapes every argument but markup and numbers, so that no text can become part of the page.
func (p *page) printf(format markup, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case markup, int, float64:
		default:
			args[i] = html.EscapeString(term.Text(p.Masker.String(fmt.Sprint(arg))))
		}
	}
	_, _ = fmt.Fprintf(p.out, string(format), args...)
}

// HTML writes the report as one page that has no script and fetches nothing.
func (r Report) HTML(ctx context.Context, w io.Writer, sources Sources) error {
	p := &page{
		Report:   r,
		Sources:  sources,
		ctx:      ctx,
		out:      bufio.NewWriter(w),
		critical: map[string]bool{},
		room:     pageRoom,
	}
	for _, id := range r.Timeline.CriticalPath {
		p.critical[id] = true
	}
	p.printf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · phax report</title>
<style>
%s</style>
`, r.Name, markup(css))
	p.header()
	p.graph()
	p.timeline()
	p.costs()
	if err := p.nodes(); err != nil {
		return err
	}
	p.printf("</html>\n")
	return p.out.Flush()
}

func (p *page) header() {
	spec := p.view.Spec
	title := cmp.Or(spec.Plan.Title, spec.Name)
	p.printf("<header><h1>%s <span class=\"badge %s\">%[2]s</span></h1>\n", title, p.State)
	p.printf("<p class=dim>Run <code>%s</code> of <code>%s</code>, started %s from <code>%.10s</code>",
		spec.Name, spec.Plan.Path, p.view.Started.Local().Format("2006-01-02 15:04 MST"), spec.Base)
	if p.Commit != "" {
		p.printf("; the result is <code>%.10s</code> on <code>%s</code>", p.Commit, p.Branch)
	}
	if p.PullRequest != "" {
		p.printf("; pull request %s", p.PullRequest)
	}
	p.printf(".</p>\n<dl class=totals>")
	p.total("Phases", p.phases())
	p.total("Time", span(p.Timeline.Seconds))
	p.total("Cost", OfBudget(p.view, p.view.PaidUSD()))
	p.total("Gates", string(p.Verification))
	p.total("Security", string(p.Security))
	p.printf("</dl>\n")
	if p.view.Moved() {
		p.printf("<aside>%s</aside>\n", movedTo(p.view))
	}
	if p.Stop != nil {
		p.printf("<aside>%s<br>Next: <code>%s</code></aside>\n", p.Stop.Message, p.Stop.Next)
	}
	p.printf("</header>\n")
}

func (p *page) total(name, value string) { p.printf("<div><dt>%s</dt><dd>%s</dd></div>", name, value) }

// classOf returns the classes that colour a node.
func (p *page) classOf(n *view.Node) string {
	if p.critical[n.ID] {
		return string(n.Group()) + " critical"
	}
	return string(n.Group())
}

func (p *page) costs() {
	p.printf("<h2>Cost</h2>\n<p class=dim>Tokens: %s. Cached work was paid for by an earlier run.</p>\n", p.tokens())
	p.printf("<div class=beside><table><tr><th>Step<th>Time in all nodes<th>Cost\n")
	for _, share := range p.Timeline.Shares() {
		p.printf("<tr><td><i class=\"key %s\"></i>%s", colourOf(share.What), share.What)
		p.printf("<td>%s<td>%s\n", span(share.Seconds), Money(share.PaidUSD))
	}
	p.printf("</table>")
	if costliest := p.view.Costliest(10); len(costliest) > 0 {
		p.printf("<table><tr><th>Highest costs<th>Output tokens<th>Cost<th>\n")
		for _, n := range costliest {
			p.printf("<tr><td>")
			p.link(n)
			p.printf("<td>%s<td>%s", show.Number(n.Usage.Output), Money(n.PaidUSD()))
			p.printf("<td class=meter><i style=\"width:%.1f%%\"></i>\n", 100*n.PaidUSD()/costliest[0].PaidUSD())
		}
		p.printf("</table>")
	}
	p.printf("</div>\n")
}
