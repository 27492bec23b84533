package live

import (
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/run/state"
)

// maxLanes bounds the drawing. A more tangled graph is shown as a list.
const maxLanes = 7

// row is a node's line in the drawing of the graph. A line from the left or from
// above is a need; a line to the right leads to a join.
type row struct {
	node int
	// before and after stand on either side of the node's mark, and below is what crosses to the next row.
	before, after, below string
}

// lane is a vertical line: from a node to its dependents, or, collecting, from many nodes to a join.
type lane struct {
	node       string
	collecting bool
	// open counts the dependents that are not drawn yet.
	open  int
	forks bool
}

// The sides on which a cell is connected.
const (
	up = 1 << iota
	down
	left
	right
)

// layOut draws the nodes one to a row.
func layOut(nodes []state.Node) []row {
	dependents, order := report.Dependents(nodes), report.Order(nodes)
	var lanes [maxLanes]lane
	rows := make([]row, len(order))
	for at, i := range order {
		join := ""
		if next := dependents[i]; len(next) == 1 && len(nodes[next[0]].Needs) > 1 {
			join = nodes[next[0]].ID
		}
		drawn, ok := place(lanes[:], &nodes[i], len(dependents[i]), join)
		if !ok {
			for at, i := range order {
				rows[at] = row{node: i}
			}
			break
		}
		rows[at] = drawn
		rows[at].node = i
	}
	return rows
}

// place draws one node and updates the lanes. join is set if a join is the node's only dependent.
func place(lanes []lane, n *state.Node, dependents int, join string) (r row, ok bool) {
	var sides [maxLanes]int
	var linked []int
	column := -1
	for c := range lanes {
		l := &lanes[c]
		if l.node == "" {
			continue
		}
		sides[c] = up
		if l.collecting && l.node == n.ID || !l.collecting && slices.Contains(n.Needs, l.node) {
			linked = append(linked, c)
			if l.open--; l.open <= 0 {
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
	if column < 0 {
		if column = free(slices.Max(append(linked, -1)) + 1); column < 0 {
			return r, false
		}
	}
	collector := -1
	if join != "" && slices.Max(append(linked, -1)) <= column {
		if collector = slices.IndexFunc(lanes, func(l lane) bool { return l.collecting && l.node == join }); collector < 0 {
			collector = free(column + 1)
		}
	}
	if collector > column {
		lanes[collector], linked = lane{node: join, collecting: true}, append(linked, collector)
	} else if dependents > 0 {
		lanes[column] = lane{node: n.ID, open: dependents, forks: dependents > 1}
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
			side, crossing = side|down, '│'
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
		line, below = append(line, glyphs[side], gap), append(below, crossing, ' ')
	}
	trim := func(r []rune) string { return strings.TrimRight(string(r), " ") }
	return row{before: string(line[:2*column]), after: trim(line[2*column+1:]), below: trim(below)}
}
