package report

import (
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/exec/run/state"
)

// The measures of the graph, in pixels.
const (
	boxHeight = 40
	rowPitch  = 52
	columnGap = 36
	charWidth = 8
)

type cell struct{ column, row int }

// arrange gives each node a column, by its longest chain of needs, and a row. A node keeps
// its row clear up to its furthest dependent, so that no edge passes through a box.
func arrange(nodes []state.Node) []cell {
	dependents, order := Dependents(nodes), Order(nodes)
	cells, wishes := make([]cell, len(nodes)), make([]int, len(nodes))
	for _, i := range order {
		for _, j := range dependents[i] {
			cells[j].column = max(cells[j].column, cells[i].column+1)
		}
	}
	// freeFrom holds, for each row, the column from which it is free.
	var freeFrom []int
	for _, i := range order {
		// A node's wish is one more than the row of its topmost need.
		c := &cells[i]
		for c.row = max(wishes[i]-1, 0); c.row < len(freeFrom) && freeFrom[c.row] > c.column; {
			c.row++
		}
		if c.row == len(freeFrom) {
			freeFrom = append(freeFrom, 0)
		}
		freeFrom[c.row] = c.column + 1
		for _, j := range dependents[i] {
			if freeFrom[c.row] = max(freeFrom[c.row], cells[j].column); wishes[j] == 0 || c.row < wishes[j] {
				wishes[j] = c.row + 1
			}
		}
	}
	return cells
}

func (p *page) graph() {
	nodes := p.run.Nodes
	cells, labels, facts := arrange(nodes), make([]string, len(nodes)), make([]string, len(nodes))
	widths, rows := map[int]int{}, 0
	for i, n := range nodes {
		labels[i], facts[i] = Mark(n.State)+" "+ansi.Truncate(Name(n.Vertex), 28, "…"), word(n)
		if n.Usage.CostUSD > 0 {
			facts[i] += " · " + Money(n.Usage.CostUSD)
		}
		c := cells[i]
		widths[c.column], rows = max(widths[c.column], 20+charWidth*ansi.StringWidth(labels[i]), 20+7*ansi.StringWidth(facts[i])), max(rows, c.row+1)
	}
	lefts := []int{2}
	for column := range len(widths) {
		lefts = append(lefts, lefts[column]+widths[column]+columnGap)
	}
	top := func(c cell) int { return 2 + c.row*rowPitch }
	p.printf("<h2>Graph</h2>\n<div class=pane><svg width=%d height=%d role=img aria-label=\"The run's nodes and their needs\">\n",
		lefts[len(widths)]-columnGap+2, rows*rowPitch-(rowPitch-boxHeight)+4)
	before := map[string]string{}
	for i, id := range p.Timeline.CriticalPath {
		if i > 0 {
			before[id] = p.Timeline.CriticalPath[i-1]
		}
	}
	// The critical edges are drawn last, over the others.
	for _, class := range []string{"edge", "edge critical"} {
		for i, n := range nodes {
			for _, need := range n.Needs {
				if from, to := cells[p.run.Index(need)], cells[i]; (before[n.ID] == need) == (class != "edge") {
					x, y := lefts[to.column], top(from)+boxHeight/2
					p.printf("<path class=\"%s\" d=\"M%d %dH%dC%d %[3]d %[5]d %[6]d %[7]d %[6]d\"/>\n",
						class, lefts[from.column]+widths[from.column], y, x-columnGap, x-columnGap/2, top(to)+boxHeight/2, x)
				}
			}
		}
	}
	for i := range nodes {
		x, y := lefts[cells[i].column], top(cells[i])
		p.printf("<a href=\"#n%d\" class=\"%s\"><title>%s</title><rect x=%d y=%d width=%d height=%d rx=6 /><text x=%d y=%d>%s</text><text class=facts x=%[8]d y=%[11]d>%s</text></a>\n",
			i, p.classOf(&nodes[i]), nodes[i].ID, x, y, widths[cells[i].column], boxHeight, x+10, y+17, labels[i], y+32, facts[i])
	}
	p.printf("</svg></div>\n")
}
