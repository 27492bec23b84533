package viewer

import "slices"

// pair is one row of a comparison: a place in each list, or -1 where one has nothing.
type pair [2]int

// maxEdits bounds one round of align. Past it, the path that got furthest is
// taken as it is, which keeps the cost linear for lists that have little in common.
const maxEdits = 512

// align matches a and b by a longest common subsequence, with Myers's algorithm.
func align[T comparable](a, b []T) []pair {
	rows := make([]pair, 0, max(len(a), len(b)))
	for from := (pair{}); from[0] < len(a) || from[1] < len(b); {
		path, end := alignRound(a[from[0]:], b[from[1]:])
		for _, row := range slices.Backward(path) {
			for side := range row {
				if row[side] >= 0 {
					row[side] += from[side]
				}
			}
			rows = append(rows, row)
		}
		from = pair{from[0] + end[0], from[1] + end[1]}
	}
	return rows
}

// alignRound returns rows, last first, and how far they reach.
func alignRound[T comparable](a, b []T) ([]pair, pair) {
	// reach[d][n] is how far into a a path gets with d edits, n of them deletions; -1 if there is none.
	var reach [][]int
	before := func(d, n int) (x int, deleted bool) {
		x = -1
		if n < d && reach[d-1][n] >= 0 && reach[d-1][n]-(2*n-d) <= len(b) {
			x = reach[d-1][n]
		}
		if n > 0 && reach[d-1][n-1] >= max(x, 0) && reach[d-1][n-1] < len(a) {
			return reach[d-1][n-1] + 1, true
		}
		return x, false
	}
	var end pair
	var edits, deletions int
	for d := 0; d <= maxEdits && end != (pair{len(a), len(b)}); d++ {
		reach = append(reach, make([]int, d+1))
		for n := range d + 1 {
			x := 0
			if d > 0 {
				x, _ = before(d, n)
			}
			y := x - (2*n - d)
			for x >= 0 && x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			reach[d][n] = x
			if x >= 0 && x+y > end[0]+end[1] {
				end = pair{x, y}
				edits = d
				deletions = n
			}
		}
	}
	var path []pair
	for x, y, d, n := end[0], end[1], edits, deletions; d >= 0; d-- {
		start := 0
		deleted := false
		if d > 0 {
			start, deleted = before(d, n)
		}
		for ; x > start; x, y = x-1, y-1 {
			path = append(path, pair{x - 1, y - 1})
		}
		if deleted {
			x--
			n--
			path = append(path, pair{x, -1})
		} else if d > 0 {
			y--
			path = append(path, pair{-1, y})
		}
	}
	return path, end
}
