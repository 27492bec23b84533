package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/skills"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

// maxDrafts bounds what an agent that never gets it right can spend.
const maxDrafts = 4

const draftAnswer = "End your last message with the whole plan in one fenced block that starts with ```cue."

// drafter has an agent write a plan.
type drafter struct {
	*cli.Env
	project *eval.Project
	routing dag.Routing
	call    agent.Call

	// text is the latest draft.
	text    string
	calls   int
	costUSD float64
}

func newDrafter(env *cli.Env, p *eval.Project, routing dag.Routing, call agent.Call) *drafter {
	call.Request = providers.Request{Access: providers.ReadOnly}
	call.OnUpdate = func(u providers.Update) {
		if u.Activity != "" {
			env.Notef("  %s", term.Line(u.Activity))
		}
	}
	return &drafter{Env: env, project: p, routing: routing, call: call}
}

// draft returns the plan once d.text is valid.
func (d *drafter) draft(goal string) (dag.Plan, error) {
	brief := d.brief(goal)
	prompt, step := brief, "work"
	for drafts := 1; ; drafts++ {
		message, err := d.ask(prompt, step)
		if err != nil {
			return dag.Plan{}, err
		}
		d.text = cmp.Or(planIn(message), d.text)
		plan, problem := d.vet()
		if problem == nil {
			return *plan, nil
		}
		if drafts == maxDrafts {
			return dag.Plan{}, fault.New(fault.Agent, "the agent gave no valid plan in %d drafts", maxDrafts).Showing(problem.Error())
		}
		d.Notef("Draft %d is not valid; sending the errors back", drafts)
		prompt, step = fmt.Sprintf("phax vet refuses that plan:\n\n%v\n\nMend it. %s", problem, draftAnswer), "fix"
		if d.call.Request.Session.ID == "" {
			prompt = fmt.Sprintf("%s\n\nYour last draft was:\n\n%s\n%s", brief, d.text, prompt)
		}
	}
}

func (d *drafter) brief(goal string) string {
	var gates strings.Builder
	all, _ := d.project.Gates("") // With several profiles, vet will ask for one.
	for _, gate := range all {
		fmt.Fprintf(&gates, "- %v\n", gate.Command)
	}
	return fmt.Sprintf("Draft a phax plan for the goal below. Read as much of this repository as you need. You cannot change it, "+
		"and nobody can answer questions: put what you assume in a comment at the top of the plan. %s\n\n"+
		"# The goal\n\n%s\n\n# The project's gates\n\n%s\n%s\n",
		draftAnswer, goal, cmp.Or(gates.String(), "There are none.\n"), skills.Planning())
}

// ask makes one call in the drafting session.
func (d *drafter) ask(prompt, step string) (string, error) {
	d.call.Request.Prompt, d.call.Env = prompt, []string{"PHAX_PHASE=plan", "PHAX_STEP=" + step}
	outcome, err := agent.Ask(d.Ctx, d.call, d.project.Config.Agent)
	d.call.Request.Session, d.calls, d.costUSD = outcome.Session, d.calls+1, d.costUSD+outcome.Usage.CostUSD
	return outcome.Message, err
}

// planIn returns the last block of CUE in a message, or else the whole message. The block
// ends at the first fence that is not indented, since a prompt in it may hold fences too.
func planIn(message string) string {
	text := "\n" + strings.ReplaceAll(message, "\r\n", "\n") + "\n"
	start := strings.LastIndex(text, "\n```cue")
	if start < 0 {
		start = strings.Index(text, "\n```")
	}
	if start >= 0 {
		_, text, _ = strings.Cut(text[start+1:], "\n")
		text, _, _ = strings.Cut(text, "\n```")
	}
	if !strings.Contains(text, "phases") {
		return ""
	}
	return strings.TrimSpace(text) + "\n"
}

// vet compiles d.text. Its error is meant for the agent.
func (d *drafter) vet() (plan *dag.Plan, problem error) {
	if d.text == "" {
		return nil, fmt.Errorf("the message holds no plan")
	}
	dir, err := os.MkdirTemp("", "phax-plan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "plan.cue")
	if err := os.WriteFile(path, []byte(d.text), 0o600); err != nil {
		return nil, err
	}
	plan, _, err = load.Plan(d.Ctx, d.project, path, nil)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(d.project.Root, "plans", plan.Name+".cue")); err == nil {
		return nil, fmt.Errorf("there is a plan named %s already; choose another name", plan.Name)
	}
	for _, phase := range plan.Phases {
		if _, err := route.Resolve(d.routing, phase.Choice, d.project.Config.Security.Mode, nil); err != nil && !phase.IsCommand() {
			return nil, fmt.Errorf("phase %s: %w", phase.ID, err)
		}
	}
	return plan, nil
}
