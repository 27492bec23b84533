package live

import (
	"slices"
	"strings"

	"phax.dev/phax/exec/run/view"
)

// maxLanes bounds the drawing. A more tangled graph is shown as a list.
const maxLanes = 7

// row is a node's line in the drawing of the graph. A line from the left or from
// above is a need; a line to the right leads to a join.
type row struct {
	node *view.Node
	// before and after stand on either side of the node's mark, and below is what crosses to the next row.
	before, after, below string
}

func (r *row) hasLines() bool { return r.before != "" || r.after != "" || r.below != "" }

// lane is a vertical line: from a node to its dependents, or, collecting, from many nodes to a join.
type lane struct {
	node       string
	collecting bool
	// open counts the dependents that are not drawn yet.
	open  int
	forks bool
}

// leadsTo reports whether n is at the lane's lower end, or one of its lower ends.
func (l *lane) leadsTo(n *view.Node) bool {
	if l.collecting {
		return l.node == n.ID
	}
	return slices.Contains(n.Needs, l.node)
}

// The sides on which a cell is connected.
const (
	up = 1 << iota
	down
	left
	right
)

// layOut draws the nodes one to a row.
func layOut(v *view.Run) []row {
	dependents := v.Dependents()
	order := v.Order()
	var lanes [maxLanes]lane
	rows := make([]row, len(order))
	for at, n := range order {
		drawn, fits := place(lanes[:], n, dependents[n.Index])
		if !fits {
			return list(order)
		}
		rows[at] = drawn
		rows[at].node = n
	}
	return rows
}

// list returns rows with no lines.
func list(order []*view.Node) []row {
	rows := make([]row, len(order))
	for at, n := range order {
		rows[at].node = n
	}
	return rows
}

// place draws one node and updates the lanes.
func place(lanes []lane, n *view.Node, dependents []*view.Node) (r row, fits bool) {
	var sides [maxLanes]int
	var linked []int
	column := -1
	for c := range lanes {
		l := &lanes[c]
		if l.node == "" {
			continue
		}
		sides[c] = up
		if l.leadsTo(n) {
			linked = append(linked, c)
			l.open--
			if l.open <= 0 {
				// The last branch of a fork stands beside it like the others.
				if column < 0 && (!l.forks || len(n.Needs) > 1) {
					column = c
				}
				*l = lane{}
			}
		}
	}
	// free finds a column that nothing crosses in this row.
	free := func(from int) int {
		for c := from; c < maxLanes; c++ {
			if sides[c] == 0 {
				return c
			}
		}
		return -1
	}
	rightmostLink := slices.Max(append(linked, -1))
	if column < 0 {
		column = free(rightmostLink + 1)
	}
	if column < 0 {
		return r, false
	}
	// A node whose only dependent is a join links to that join's lane, and needs none of its own.
	collector := -1
	if len(dependents) == 1 && len(dependents[0].Needs) > 1 && rightmostLink <= column {
		collector = slices.Index(lanes, lane{node: dependents[0].ID, collecting: true})
		if collector < 0 {
			collector = free(column + 1)
		}
	}
	if collector > column {
		lanes[collector] = lane{node: dependents[0].ID, collecting: true}
		linked = append(linked, collector)
	} else if len(dependents) > 0 {
		lanes[column] = lane{node: n.ID, open: len(dependents), forks: len(dependents) > 1}
	}
	return draw(lanes, sides, column, append(linked, column)), true
}

func draw(lanes []lane, sides [maxLanes]int, column int, linked []int) row {
	glyphs := []rune(" │││─╯╮┤─╰╭├─┴┬┼")
	from, to := slices.Min(linked), slices.Max(linked)
	line, below := []rune{}, []rune{}
	for c, side := range sides {
		crossing, gap := ' ', ' '
		if lanes[c].node != "" {
			side |= down
			crossing = '│'
		}
		if from <= c && c < to {
			gap = '─'
		}
		// A lane that the line only crosses stays whole.
		if side == 0 || slices.Contains(linked, c) {
			if from < c && c <= to {
				side |= left
			}
			if gap == '─' {
				side |= right
			}
		}
		line = append(line, glyphs[side], gap)
		below = append(below, crossing, ' ')
	}
	trim := func(r []rune) string { return strings.TrimRight(string(r), " ") }
	return row{before: string(line[:2*column]), after: trim(line[2*column+1:]), below: trim(below)}
}
