package view

import (
	"cmp"
	"slices"

	"phax.dev/phax/providers"
)

// A cost has one of three meanings, and each has one name:
//
//   - Paid is what this run's finished calls cost. Work that it reused adds nothing.
//   - SoFar is Paid plus the estimates of the calls under way. Only a view that follows a run has estimates.
//   - Work is what the work cost in whichever runs did it, this one or earlier ones.

// PaidUSD is what this run has paid for the node, in all its tries.
func (n *Node) PaidUSD() float64 { return n.Usage.CostUSD }

// SoFarUSD is PaidUSD with the estimate of the call under way.
func (n *Node) SoFarUSD() float64 { return n.PaidUSD() + n.Call.EstimateUSD }

// WorkUSD is what the node's work cost, given the usage in its record. That is nil until the node has finished.
func (n *Node) WorkUSD(recorded *providers.Usage) float64 {
	if recorded == nil {
		return n.PaidUSD()
	}
	return recorded.CostUSD
}

// PaidUSD is what this run has paid: for its nodes, and for the calls that found its phases and reviewed its result.
func (v *Run) PaidUSD() float64 { return v.Usage.CostUSD }

// SoFarUSD is PaidUSD with the estimates of the calls under way.
func (v *Run) SoFarUSD() float64 {
	sum := v.PaidUSD()
	for i := range v.Nodes {
		sum += v.Nodes[i].Call.EstimateUSD
	}
	return sum
}

// Costliest returns at most limit of the nodes that this run has paid for, the costliest first.
func (v *Run) Costliest(limit int) []*Node {
	var paid []*Node
	for i := range v.Nodes {
		if n := &v.Nodes[i]; n.PaidUSD() != 0 {
			paid = append(paid, n)
		}
	}
	slices.SortStableFunc(paid, func(a, b *Node) int { return cmp.Compare(b.PaidUSD(), a.PaidUSD()) })
	return paid[:min(len(paid), limit)]
}
