package agent

import (
	"phax.dev/phax/exec/fault"
)

// Budget is what calls may still spend.
type Budget struct {
	LeftUSD float64
	// Stop is the error of a call once nothing is left.
	Stop *fault.Error
}

// Budgets all hold at once, such as a run's and a phase's. Of two that are spent, the first is named.
type Budgets []*Budget

// Check returns the stop of a budget that is spent.
func (budgets Budgets) Check() error {
	for _, b := range budgets {
		if b.LeftUSD <= 0 {
			return b.Stop
		}
	}
	return nil
}

// overrunBy returns a budget that a try which has cost costUSD so far uses up, or nil.
func (budgets Budgets) overrunBy(costUSD float64) *Budget {
	if len(budgets) == 0 || costUSD == 0 {
		return nil
	}
	if tightest := budgets.tightest(); costUSD >= tightest.LeftUSD {
		return tightest
	}
	return nil
}

// tightest returns the budget with the least left, and of equal ones the last.
func (budgets Budgets) tightest() *Budget {
	tightest := budgets[0]
	for _, b := range budgets[1:] {
		if b.LeftUSD <= tightest.LeftUSD {
			tightest = b
		}
	}
	return tightest
}

func (budgets Budgets) charge(costUSD float64) {
	for _, b := range budgets {
		b.LeftUSD -= costUSD
	}
}
