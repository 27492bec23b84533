package records

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/repo/record"
)

type ExplainCmd struct {
	Commit     string `arg:"" name:"sha" help:"A commit that phax made, or a record."`
	Prompt     bool   `help:"Print the prompt of each agent call."`
	Diff       bool   `help:"Print the change."`
	Gates      bool   `help:"Print each gate's output."`
	Transcript bool   `help:"Print the agent's transcripts, if the record holds them."`
	JSON       bool   `name:"json" help:"Print JSON."`
}

func (c *ExplainCmd) Run(env *cli.Env) error {
	repo, err := env.Repo()
	if err != nil {
		return err
	}
	defer repo.Close()
	parts := records.Parts{Prompts: c.Prompt, Diff: c.Diff, Transcripts: c.Transcript}
	x, err := records.Explain(env.Ctx, repo, c.Commit, parts)
	if err != nil {
		return err
	}
	if !x.Exact {
		const inexact = "warning: no record is of exactly that commit; " +
			"this is the record of commit %s, of the same phase"
		env.Notef(inexact, x.Commit.Short())
	}
	if c.JSON {
		return cli.PrintJSON(env, x)
	}
	if parts == (records.Parts{}) && !c.Gates {
		env.Printf("%s", describeRecord(x.Record))
	}
	for _, f := range x.Prompts {
		env.Printf("== %s\n%s\n", f.Name, f.Text)
	}
	env.Printf("%s", x.Diff)
	if c.Gates {
		env.Printf("%s", describeGates(x.Gates, true))
	}
	for _, f := range x.Transcripts {
		env.Printf("%s", f.Text)
	}
	return nil
}

func describeRecord(r *record.Record) string {
	var out strings.Builder
	fmt.Fprintf(&out, "record:  %s, %s\n", r.ID.Short(), localMinute(r.Time))
	fmt.Fprintf(&out, "plan:    %s, run %s\n", r.Plan, r.Run)
	fmt.Fprintf(&out, "phase:   %s (%s)\n", r.Node, r.Outcome)
	fmt.Fprintf(&out, "commit:  %s, on %s\n", r.Commit.Short(), r.Start.Short())
	if r.Provider != "" {
		used := r.Usage
		fmt.Fprintf(&out, "agent:   %s\n", term.Line(r.Provider+" "+r.Model+" "+r.Effort))
		fmt.Fprintf(&out, "cost:    $%.2f; tokens: %d in, %d out, %d read from cache\n",
			used.CostUSD, used.Input, used.Output, used.CacheRead)
	}
	out.WriteString("\nchanges:\n")
	for _, c := range r.Changes {
		fmt.Fprintf(&out, "  %-8s %s\n", c.Action, c.Path)
	}
	for _, d := range r.Deviations {
		fmt.Fprintf(&out, "  deviation: %s was %s\n", d.Path, d.What)
	}
	fmt.Fprintf(&out, "\ngates:\n%s\n", term.Indent(describeGates(r.Gates, false), "  "))
	if r.Handoff != "" {
		fmt.Fprintf(&out, "\nhandoff:\n%s\n", term.Indent(r.Handoff, "  "))
	}
	return out.String()
}

func describeGates(gates []record.Gate, withOutput bool) string {
	var out strings.Builder
	for _, g := range gates {
		verdict := "failed"
		if g.Passed {
			verdict = "passed"
		}
		fmt.Fprintf(&out, "%s: %s (%s, %s)\n", verdict, g.Command, g.Surface, time.Duration(g.Took))
		if withOutput && g.Output != "" {
			out.WriteString(term.Indent(g.Output, "  | ") + "\n")
		}
	}
	return cmp.Or(out.String(), "not verified: no gate ran\n")
}
