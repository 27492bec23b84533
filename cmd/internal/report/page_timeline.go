package report

import (
	"slices"

	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

// tracksInSight is how many tracks show without scrolling. With more, the critical ones come first.
const tracksInSight = 18

// colours are the kinds of span that the page tells apart, with their names in the key.
var colours = []struct{ class, name string }{
	{"c-work", "work"},
	{"c-repair", "fix or merge"},
	{"c-gates", "gates"},
	{"c-git", "checkout, setup, commit"},
	{"c-queued", "queued"},
	{"c-waiting", "waiting"},
}

func colourOf(what string) string {
	switch state.Step(what) {
	case state.Work, state.Handoff, state.Review:
		return "c-work"
	case state.Fix, state.Merge:
		return "c-repair"
	case state.Checkout, state.Setup, state.Commit:
		return "c-git"
	}
	return "c-" + what
}

func (p *page) timeline() {
	line := p.Timeline
	percent := func(seconds float64) float64 { return 100 * seconds / max(line.Seconds, 0.001) }
	p.printf("<h2>Timeline</h2>\n<p><b class=critical>Critical path</b>: %s</p>\n<p class=dim>", p.criticalPath())
	for _, colour := range colours {
		p.printf("<span class=legend><i class=\"key %s\"></i>%s</span> ", colour.class, colour.name)
	}
	if len(line.Resumes) > 0 {
		p.printf("A dashed line is a resume; the pause before it is left out.")
	}
	p.printf("</p>\n<div class=pane><div class=timeline><div class=\"track axis\"><span></span><div>")
	for quarter := range 4 {
		p.printf("<span>%s</span>", span(line.Seconds*float64(quarter)/4))
	}
	p.printf("</div><span>%s</span></div>\n<div class=\"track resumes\"><span></span><div>", span(line.Seconds))
	for _, at := range line.Resumes {
		p.printf("<i style=\"left:%.2f%%\"></i>", percent(at))
	}
	p.printf("</div></div>\n")
	tracks := line.Tracks
	if len(tracks) > tracksInSight {
		tracks = slices.Concat(
			slices.DeleteFunc(slices.Clone(tracks), func(t view.Track) bool { return !p.critical[t.ID] }),
			slices.DeleteFunc(slices.Clone(tracks), func(t view.Track) bool { return p.critical[t.ID] }))
	}
	for _, track := range tracks {
		n := p.view.Node(track.ID)
		if len(track.Spans) == 0 {
			continue
		}
		p.printf("<div class=\"track %s\">", p.classOf(n))
		p.link(n)
		p.printf("<div>")
		for _, s := range track.Spans {
			p.printf("<i class=%s style=\"left:%.2f%%;width:%.2f%%\" title=\"%s, %s\"></i>",
				colourOf(s.What), percent(s.Start), percent(s.Seconds()), s.What, span(s.Seconds()))
		}
		p.printf("</div><span>%s</span></div>\n", span(track.Seconds()))
	}
	p.printf("</div></div>\n")
}
