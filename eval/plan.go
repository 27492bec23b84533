package eval

import (
	"cmp"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

const maxPhases = 10_000

// Plan compiles the plan at path, with key=value tags. An error is a diag.List,
// which then holds the warnings too.
func (p *Project) Plan(path string, tags []string) (plan *dag.Plan, warnings diag.List, err error) {
	path, c := Abs(path), newCompiler()
	data, files := p.read(path, tags, c)
	if data != nil {
		plan = c.plan(data, p)
	}
	if err := source.Err(c.found); err != nil {
		return nil, nil, err
	}
	plan.Path, _ = p.relative(path)
	plan.Sources = p.inside(files)
	return plan, source.Finish(c.found), nil
}

func (c *compiler) plan(n *tree.Node, p *Project) *dag.Plan {
	if phases := n.Get("phases"); len(phases.All()) > maxPhases {
		c.found.Errorf(phases.KeyPos(), "the plan has %d phases, over the limit of %d", len(phases.All()), maxPhases)
		return nil
	}
	c.judge(n)
	plan := &dag.Plan{
		Name:             n.Get("name").Text(),
		Title:            n.Get("title").Text(),
		Context:          n.Get("context").Text(),
		Choice:           choice(n, dag.Choice{}),
		Status:           n.Get("status").Text(),
		RequiredCommands: n.Get("requiredCommands").Texts(),
		Gates:            p.gates.choose(n, c),
	}
	phases := n.Get("phases")
	if phases.Valid() && len(phases.All()) == 0 {
		c.found.Errorf(phases.KeyPos(), "the plan has no phases")
	}
	folded := map[string]*tree.Node{}
	for _, phase := range phases.All() {
		// Ids name folders and refs, and some file systems ignore case.
		if other := folded[strings.ToLower(phase.Key)]; other != nil {
			c.found.Errorf(phase.KeyPos(), "phases %s and %s differ only by case", other.Key, phase.Key).Also = other.KeyPos()
		}
		folded[strings.ToLower(phase.Key)] = phase
		plan.Phases = append(plan.Phases, c.phase(phase, n, p.Config.Agent))
	}
	if order := c.order(phases.All()); order != nil {
		c.checkFiles(order)
	}
	return plan
}

// judge has CUE check and complete a plan. CUE takes up to 100 kB for a phase, so it is shown
// a large plan with some of its phases at a time. No rule of the schema may concern two phases.
func (c *compiler) judge(plan *tree.Node) {
	const phasesAtOnce = 100
	schema := source.PlanSchema()
	plan.Get("phases").InBatches(phasesAtOnce, func() {
		schema.CompleteWith(plan, "the plan", &c.found, func() { c.explainPromptOrRun(plan) })
	})
}

// explainPromptOrRun words the schema's rule that a phase has one of the two.
func (c *compiler) explainPromptOrRun(plan *tree.Node) {
	for _, n := range plan.Get("phases").All() {
		prompt, run := n.Get("prompt"), n.Get("run")
		if prompt.Valid() && run.Valid() {
			c.found.Errorf(run.KeyPos(), "phase %s has both prompt and run; an agent does it or a command does", n.Key)
		} else if prompt == nil && run == nil && n.Valid() {
			c.found.Errorf(n.KeyPos(), "phase %s needs a prompt for an agent, or a command to run", n.Key)
		}
	}
}

func (c *compiler) phase(n, plan *tree.Node, agent dag.Agent) dag.Phase {
	phase := dag.Phase{
		ID:     n.Key,
		Title:  n.Get("title").Text(),
		Prompt: n.Get("prompt").Text(),
		Run:    c.command(n.Get("run")),
		Needs:  unique(n.Get("needs").Texts()),
		Files: dag.Files{
			Create:   c.paths(n.Get("files", "create")),
			Edit:     c.paths(n.Get("files", "edit")),
			Optional: c.paths(n.Get("files", "optional")),
			Delete:   c.paths(n.Get("files", "delete")),
		},
		Inputs:         c.paths(n.Get("inputs")),
		Gates:          c.gates(n.Get("gates")),
		Commit:         dag.Message{Subject: n.Get("commit", "subject").Text(), Body: n.Get("commit", "body").Text()},
		Timeout:        cmp.Or(duration(n.Get("timeout")), agent.Timeout),
		MaxFixAttempts: agent.MaxFixAttempts,
		BudgetUSD:      n.Get("budgetUSD").Number(),
		Approve:        n.Get("approve").Bool(),
		AllowEmpty:     n.Get("allowEmpty").Bool(),
	}
	if attempts := n.Get("maxFixAttempts"); attempts != nil {
		phase.MaxFixAttempts = int(attempts.Number())
	}
	if !phase.IsCommand() {
		phase.Choice = choice(n, choice(plan, dag.Choice{}))
		if escalate := cmp.Or(n.Get("escalate"), plan.Get("escalate")); len(escalate.All()) > 0 {
			phase.Escalate = choice(escalate, phase.Choice)
		}
	}
	return phase
}
