package state

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// Kind says what a node does.
type Kind string

// The kinds of node.
const (
	AgentPhase   Kind = "agent"
	CommandPhase Kind = "command"
	Join         Kind = "join"
	ResultKind   Kind = "result"
)

// IsPhase reports whether a node of this kind is one of the plan's phases.
func (k Kind) IsPhase() bool { return k == AgentPhase || k == CommandPhase }

// ResultID names the result node. No phase can have this id.
const ResultID = "@result"

// Vertex is a node's place in the graph, and what people have decided about it.
type Vertex struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Needs are the nodes whose commits it starts from. A phase has at most one.
	Needs []string `json:"needs,omitempty"`
	// For is the phase that PHAX_PHASE names: itself, the first to wait for a join, or "result".
	For string `json:"for"`
	// Rank is the length of the longest chain of phases from here on.
	Rank int `json:"rank"`
	// Approve makes its dependents wait for a person.
	Approve bool `json:"approve,omitempty"`

	// Approved names the work and the test edits that a person approved.
	Approved Approvals `json:"approved,omitempty"`
	// Force, if set, is a token that only work done since it was set can match.
	Force    string   `json:"force,omitempty"`
	Question Question `json:"question,omitzero"`
}

// ResultVertex returns the result's vertex, with no needs yet.
func ResultVertex() Vertex { return Vertex{ID: ResultID, Kind: ResultKind, For: "result"} }

// Graph lays out a plan's phases, their joins and the result. With only, it
// holds that phase and what it needs, and no result.
func Graph(plan *dag.Plan, only string) []Vertex {
	g := grapher{phases: plan.Phases, index: map[string]int{}, ancestors: make([]*big.Int, len(plan.Phases))}
	for i, p := range plan.Phases {
		g.index[p.ID] = i
	}
	var phases, joins []Vertex
	var ids []string
	joined := map[string]bool{}
	for i, p := range plan.Phases {
		if only != "" && p.ID != only && g.ancestorsOf(g.index[only]).Bit(i) == 0 {
			continue
		}
		v := Vertex{ID: p.ID, Kind: AgentPhase, Needs: g.latest(p.Needs), For: p.ID}
		v.Approve = p.Approve && p.ID != only
		if p.IsCommand() {
			v.Kind = CommandPhase
		}
		if len(v.Needs) > 1 {
			id := joinID(v.Needs)
			if !joined[id] {
				joined[id] = true
				joins = append(joins, Vertex{ID: id, Kind: Join, Needs: v.Needs, For: p.ID})
			}
			v.Needs = []string{id}
		}
		phases = append(phases, v)
		ids = append(ids, p.ID)
	}
	vertices := slices.Concat(phases, joins)
	if only == "" {
		result := ResultVertex()
		result.Needs = g.latest(ids)
		vertices = append(vertices, result)
	}
	rank(vertices)
	return vertices
}

type grapher struct {
	phases    []dag.Phase
	index     map[string]int
	ancestors []*big.Int
}

// ancestorsOf returns the set of phases that phase i needs, directly or not.
func (g *grapher) ancestorsOf(i int) *big.Int {
	if g.ancestors[i] == nil {
		set := new(big.Int)
		for _, need := range g.phases[i].Needs {
			j := g.index[need]
			set.SetBit(set.Or(set, g.ancestorsOf(j)), j, 1)
		}
		g.ancestors[i] = set
	}
	return g.ancestors[i]
}

// latest returns ids in the plan's order, less any that is an ancestor of another.
func (g *grapher) latest(ids []string) []string {
	covered := new(big.Int)
	for _, id := range ids {
		covered.Or(covered, g.ancestorsOf(g.index[id]))
	}
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return covered.Bit(g.index[id]) == 1 })
	slices.SortFunc(ids, func(a, b string) int { return g.index[a] - g.index[b] })
	return slices.Compact(ids)
}

// joinID names a join after its parents, briefly enough for a file name.
func joinID(parents []string) string {
	id := strings.Join(parents, "+")
	if len(id) <= 60 {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s+%d-more-%x", parents[0], len(parents)-1, sum[:4])
}

func rank(vertices []Vertex) {
	index := indexOf(vertices)
	for _, i := range slices.Backward(Order(vertices)) {
		v := &vertices[i]
		if v.Kind.IsPhase() {
			v.Rank++
		}
		for _, need := range v.Needs {
			before := &vertices[index[need]]
			before.Rank = max(before.Rank, v.Rank)
		}
	}
}

// Order returns the indexes of vertices with each after its needs.
func Order(vertices []Vertex) []int {
	index := indexOf(vertices)
	seen := make([]bool, len(vertices))
	order := make([]int, 0, len(vertices))
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, need := range vertices[i].Needs {
			visit(index[need])
		}
		order = append(order, i)
	}
	for i := range vertices {
		visit(i)
	}
	return order
}

func indexOf(vertices []Vertex) map[string]int {
	index := make(map[string]int, len(vertices))
	for i, v := range vertices {
		index[v.ID] = i
	}
	return index
}
