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
	plan := &dag.Plan{Gates: p.gates.choose(n, c)}
	decode(c, n, plan)
	defaults := dag.Phase{
		Choice:         plan.Choice,
		Timeout:        p.Config.Agent.Timeout,
		MaxFixAttempts: p.Config.Agent.MaxFixAttempts,
	}
	escalate := n.Get("escalate")
	phases := n.Get("phases")
	if phases.Valid() && len(phases.All()) == 0 {
		c.found.Errorf(phases.KeyPos(), "the plan has no phases")
	}
	folded := map[string]*tree.Node{}
	for _, phase := range phases.All() {
		// Ids name folders and refs, and some file systems ignore case.
		if other := folded[strings.ToLower(phase.Key)]; other != nil {
			d := c.found.Errorf(phase.KeyPos(), "phases %s and %s differ only by case", other.Key, phase.Key)
			d.Also = other.KeyPos()
		}
		folded[strings.ToLower(phase.Key)] = phase
		plan.Phases = append(plan.Phases, c.phase(phase, defaults, escalate))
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

// phase compiles a phase over the defaults. planEscalate holds if it has no escalate of its own.
func (c *compiler) phase(n *tree.Node, defaults dag.Phase, planEscalate *tree.Node) dag.Phase {
	phase := defaults
	phase.ID = n.Key
	decode(c, n, &phase)
	phase.Needs = unique(phase.Needs)
	if phase.IsCommand() {
		phase.Choice = dag.Choice{}
		return phase
	}
	if escalate := cmp.Or(n.Get("escalate"), planEscalate); len(escalate.All()) > 0 {
		phase.Escalate = phase.Choice
		decode(c, escalate, &phase.Escalate)
	}
	return phase
}
