package dialog

import (
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/work"
)

// OverBudget returns the stop for a run whose budget is spent.
func OverBudget(run string) *fault.Error {
	return fault.New(fault.Limit, "the run's budget is spent").
		Then("phax resume %s --budget USD, with a higher total", run)
}

func runBudgetOf(job *work.Job) *agent.Budget {
	if job.AllowanceUSD == nil {
		return nil
	}
	return &agent.Budget{LeftUSD: *job.AllowanceUSD, Stop: OverBudget(job.Run)}
}

// budgets returns those of the run and the phase, as they stand.
func (d *Dialog) budgets() (budgets agent.Budgets) {
	if d.runBudget != nil {
		budgets = append(budgets, d.runBudget)
	}
	total := d.Job.Phase.BudgetUSD
	if total == 0 {
		return budgets
	}
	const spent = "its budget of $%.2f is spent; its work is saved, and goes on if you raise budgetUSD"
	stop := fault.New(fault.Limit, spent, total).Then("%s", d.Job.Command)
	return append(budgets, &agent.Budget{LeftUSD: total - d.SpentUSD, Stop: stop})
}
