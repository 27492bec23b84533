package live

import (
	"cmp"
	"slices"

	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

// item is a line that the view could show: a node, or with no node the heading of a run.
type item struct {
	run  *shownRun
	row  *row
	node *view.Node
}

// staysVisible reports whether a node must be on the screen, however many others there are.
func staysVisible(n *view.Node) bool {
	group := n.Group()
	return group == view.Running || group == view.Waiting || group == view.Failed
}

// fold picks the items to show in height lines. If gaps is true, there is also
// room for a line in the place of each stretch that is left out.
func fold(items []item, cursor, height int) (shown []bool, gaps bool) {
	shown = make([]bool, len(items))
	if len(items) <= height {
		for i := range shown {
			shown[i] = true
		}
		return shown, true
	}
	order, urgent := byInterest(items, cursor)
	hidden := func(i int) int {
		if i < 0 || i >= len(items) || shown[i] {
			return 0
		}
		return 1
	}
	lines := 1
	for at, i := range order {
		// Showing an item splits, shortens or ends the stretch that it was in.
		cost := hidden(i-1) + hidden(i+1)
		if lines+cost <= height {
			shown[i] = true
			lines += cost
		} else if at < urgent {
			clear(shown)
			for _, i := range order[:min(urgent, height-1)] {
				shown[i] = true
			}
			return shown, false
		}
	}
	return shown, true
}

// byInterest sorts the items, and counts those at the front that must be seen. Running, failed and waiting nodes
// take turns there, so that many of one kind hide no other. The rest go by their distance from the cursor.
func byInterest(items []item, cursor int) (order []int, urgent int) {
	ranks := make([]int, len(items))
	turns := map[state.NodeState]int{}
	for i, it := range items {
		switch {
		case i == cursor:
			ranks[i] = -1
		case it.node == nil:
		case staysVisible(it.node):
			turns[it.node.State]++
			ranks[i] = turns[it.node.State]
		default:
			ranks[i] = len(items) + max(i-cursor, cursor-i)
		}
		order = append(order, i)
		if ranks[i] < len(items) {
			urgent++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	return order, urgent
}
