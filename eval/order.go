package eval

import (
	"math/big"
	"slices"
	"strings"

	"phax.dev/phax/eval/tree"
)

// step is a phase in the graph of needs.
type step struct {
	*tree.Node
	needs []*step
	// rank is the place in an order of execution, counted from 1.
	rank     int
	visiting bool
	reach    *big.Int
}

// after reports whether s needs other, directly or not.
func (s *step) after(other *step) bool { return s.ancestors().Bit(other.rank) == 1 }

// ancestors is a set of ranks.
func (s *step) ancestors() *big.Int {
	if s.reach == nil {
		s.reach = new(big.Int)
		for _, need := range s.needs {
			s.reach.Or(s.reach, need.ancestors()).SetBit(s.reach, need.rank, 1)
		}
	}
	return s.reach
}

// order returns the phases with each after its needs, or nil if the needs are unsound.
func (c *compiler) order(phases []*tree.Node) []*step {
	steps, ids := map[string]*step{}, make([]string, len(phases))
	for i, n := range phases {
		steps[n.Key] = &step{Node: n}
		ids[i] = n.Key
	}
	var order, path []*step
	sound := true
	var visit func(*step)
	visit = func(s *step) {
		s.visiting = true
		path = append(path, s)
		if list := s.Get("needs"); list != nil && !list.Valid() {
			sound = false
		}
		for _, n := range s.Get("needs").All() {
			need := steps[n.Text()]
			switch {
			case need != nil && !need.visiting:
				if need.rank == 0 {
					visit(need)
				}
				s.needs = append(s.needs, need)
				continue
			case need != nil && !c.found.Long():
				c.found.Errorf(n.Pos(), "the needs form a cycle: %s", cycle(path[slices.Index(path, need):]))
			case need != nil:
				c.found.Errorf(n.Pos(), "the needs form a cycle through %s", need.Key)
			case n.Valid():
				tree.Unknown(n, "phase", ids, &c.found)
			}
			sound = false
		}
		order = append(order, s)
		path = path[:len(path)-1]
		s.visiting = false
		s.rank = len(order)
	}
	for _, id := range ids {
		if steps[id].rank == 0 {
			visit(steps[id])
		}
	}
	if !sound {
		return nil
	}
	return order
}

func cycle(path []*step) string {
	var b strings.Builder
	for _, s := range path {
		b.WriteString(s.Key + " → ")
	}
	return b.String() + path[0].Key
}
