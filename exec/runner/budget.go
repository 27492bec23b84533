package runner

import (
	"math"

	"phax.dev/phax/exec/fault"
)

func (t *task) runAllowance() float64 {
	if t.job.AllowanceUSD == nil {
		return math.Inf(1)
	}
	return *t.job.AllowanceUSD - t.spentUSD
}

func (t *task) phaseAllowance(spentUSD float64) float64 {
	if t.job.Phase.BudgetUSD == 0 {
		return math.Inf(1)
	}
	return t.job.Phase.BudgetUSD - spentUSD
}

func (t *task) overBudget(ofPhase bool) error {
	if ofPhase {
		return fault.New(fault.Limit, "its budget of $%.2f is spent; its work is saved, and goes on if you raise budgetUSD", t.job.Phase.BudgetUSD).
			Then("%s", t.job.Command)
	}
	return OverBudget(t.job.Run)
}

// OverBudget returns the stop for a run whose budget is spent.
func OverBudget(run string) *fault.Error {
	return fault.New(fault.Limit, "the run's budget is spent").Then("phax resume %s --budget USD, with a higher total", run)
}
