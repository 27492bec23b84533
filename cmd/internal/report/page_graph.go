package report

import (
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/exec/run/view"
)

// The measures of the graph, in pixels.
const (
	margin         = 2
	boxHeight      = 40
	boxPadding     = 10
	rowPitch       = 52
	columnGap      = 36
	labelCharWidth = 8
	labelBaseline  = 17
	factsCharWidth = 7
	factsBaseline  = 32
)

// longestLabel is the most characters of a node's name that its box shows.
const longestLabel = 28

type cell struct{ column, row int }

// arrange gives each node a column, by its longest chain of needs, and a row. A node keeps
// its row clear up to its furthest dependent, so that no edge passes through a box.
func arrange(v *view.Run) []cell {
	dependents := v.Dependents()
	order := v.Order()
	cells := make([]cell, len(v.Nodes))
	for _, n := range order {
		for _, next := range dependents[n.Index] {
			cells[next.Index].column = max(cells[next.Index].column, cells[n.Index].column+1)
		}
	}
	// freeFrom holds, for each row, the column from which it is free.
	var freeFrom []int
	// topmostNeed holds, by a node's index, the highest row that one of its needs has.
	topmostNeed := map[int]int{}
	for _, n := range order {
		c := &cells[n.Index]
		c.row = topmostNeed[n.Index]
		for c.row < len(freeFrom) && freeFrom[c.row] > c.column {
			c.row++
		}
		if c.row == len(freeFrom) {
			freeFrom = append(freeFrom, 0)
		}
		freeFrom[c.row] = c.column + 1
		for _, next := range dependents[n.Index] {
			freeFrom[c.row] = max(freeFrom[c.row], cells[next.Index].column)
			if row, known := topmostNeed[next.Index]; !known || c.row < row {
				topmostNeed[next.Index] = c.row
			}
		}
	}
	return cells
}

// box is a node's rectangle in the graph, with its two lines of text.
type box struct {
	left, top, width int
	label, facts     string
}

func (b box) middle() int { return b.top + boxHeight/2 }

// boxesOf returns the nodes' boxes by their index, and the size of the drawing.
func boxesOf(v *view.Run) (boxes []box, width, height int) {
	cells := arrange(v)
	boxes = make([]box, len(cells))
	columnWidths := map[int]int{}
	rows := 0
	for i, c := range cells {
		n, b := &v.Nodes[i], &boxes[i]
		b.label = Mark(n.Group()) + " " + ansi.Truncate(n.Name(), longestLabel, "…")
		b.facts = n.Word()
		if n.PaidUSD() > 0 {
			b.facts += " · " + Money(n.PaidUSD())
		}
		textWidth := max(labelCharWidth*ansi.StringWidth(b.label), factsCharWidth*ansi.StringWidth(b.facts))
		columnWidths[c.column] = max(columnWidths[c.column], textWidth+2*boxPadding)
		rows = max(rows, c.row+1)
	}
	lefts := []int{margin}
	for column := range len(columnWidths) {
		lefts = append(lefts, lefts[column]+columnWidths[column]+columnGap)
	}
	for i, c := range cells {
		boxes[i].left = lefts[c.column]
		boxes[i].top = margin + c.row*rowPitch
		boxes[i].width = columnWidths[c.column]
	}
	width = lefts[len(columnWidths)] - columnGap + margin
	height = (rows-1)*rowPitch + boxHeight + 2*margin
	return boxes, width, height
}

func (p *page) graph() {
	boxes, width, height := boxesOf(p.view)
	p.printf("<h2>Graph</h2>\n<div class=pane>")
	p.printf("<svg width=%d height=%d role=img aria-label=\"The run's nodes and their needs\">\n", width, height)
	p.edges(boxes)
	for i, b := range boxes {
		n := &p.view.Nodes[i]
		textLeft := b.left + boxPadding
		p.printf("<a href=\"#n%d\" class=\"%s\"><title>%s</title>", i, p.classOf(n), n.ID)
		p.printf("<rect x=%d y=%d width=%d height=%d rx=6 />", b.left, b.top, b.width, boxHeight)
		p.printf("<text x=%d y=%d>%s</text>", textLeft, b.top+labelBaseline, b.label)
		p.printf("<text class=facts x=%d y=%d>%s</text></a>\n", textLeft, b.top+factsBaseline, b.facts)
	}
	p.printf("</svg></div>\n")
}

// edges draws the critical edges last, over the others.
func (p *page) edges(boxes []box) {
	path := p.Timeline.CriticalPath
	criticalNeed := map[string]string{}
	for i := 1; i < len(path); i++ {
		criticalNeed[path[i]] = path[i-1]
	}
	var critical [][2]box
	for i, to := range boxes {
		n := &p.view.Nodes[i]
		for _, need := range n.Needs {
			from := boxes[p.view.Node(need).Index]
			if criticalNeed[n.ID] == need {
				critical = append(critical, [2]box{from, to})
			} else {
				p.edge("edge", from, to)
			}
		}
	}
	for _, ends := range critical {
		p.edge("edge critical", ends[0], ends[1])
	}
}

// edge runs level from one box, and bends to the other in the gap before that one's column.
func (p *page) edge(class string, from, to box) {
	bend := to.left - columnGap/2
	p.printf("<path class=\"%s\" d=\"M%d %dH%d", class, from.left+from.width, from.middle(), to.left-columnGap)
	p.printf("C%d %d %d %d %d %d\"/>\n", bend, from.middle(), bend, to.middle(), to.left, to.middle())
}
