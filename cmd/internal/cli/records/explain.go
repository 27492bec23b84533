package records

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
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

// explanation is a record, with the parts that were asked for.
type explanation struct {
	ID git.ID `json:"record"`
	// Exact is false for a commit that was rebased or amended after the gates passed.
	Exact bool `json:"exact"`
	*record.Record
	Prompts     []recordFile `json:"prompts,omitempty"`
	Diff        string       `json:"diff,omitempty"`
	Transcripts []recordFile `json:"transcripts,omitempty"`
}

type recordFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func (c *ExplainCmd) Run(env *cli.Env) error {
	repo, err := env.Repo()
	if err != nil {
		return err
	}
	defer repo.Close()
	x, err := c.explain(env, repo)
	if err != nil {
		return err
	}
	if !x.Exact {
		env.Notef("warning: no record is of exactly that commit; this is the record of commit %s, of the same phase", x.Commit.Short())
	}
	if c.JSON {
		return cli.PrintJSON(env, x)
	}
	if !c.Prompt && !c.Diff && !c.Gates && !c.Transcript {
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

func (c *ExplainCmd) explain(env *cli.Env, repo *git.Repo) (x explanation, err error) {
	if x.Record, x.Exact, err = record.Behind(env.Ctx, repo, c.Commit); err != nil {
		return x, err
	}
	x.ID = x.Record.ID
	for _, f := range x.Files {
		into := &x.Prompts
		if c.Transcript && strings.HasSuffix(f.Path, dialog.TranscriptSuffix) {
			into = &x.Transcripts
		} else if !c.Prompt || !strings.HasSuffix(f.Path, dialog.PromptSuffix) {
			continue
		}
		file, err := repo.Read(string(f.ID))
		if err != nil || file.ID == "" {
			return x, fault.New(fault.Damaged, "the record %s is damaged: its %s cannot be read", x.ID.Short(), f.Path).Then("git fsck")
		}
		*into = append(*into, recordFile{f.Path, string(file.Data)})
	}
	if c.Transcript && len(x.Transcripts) == 0 {
		return x, fault.New(fault.Other, "the record holds no transcript: records keep them only with records.transcript").Then("phax trace %s", x.Run)
	}
	if c.Diff {
		x.Diff, err = repo.Run(env.Ctx, "diff-tree", "-p", "-M", "--end-of-options", string(x.Start), string(x.Commit))
	}
	return x, err
}

func describeRecord(r *record.Record) string {
	var out strings.Builder
	fmt.Fprintf(&out, "record:  %s, %s\nplan:    %s, run %s\nphase:   %s (%s)\ncommit:  %s, on %s\n",
		r.ID.Short(), r.Time.Local().Format("2006-01-02 15:04"), r.Plan, r.Run, r.Node, r.Outcome, r.Commit.Short(), r.Start.Short())
	if u := r.Usage; r.Provider != "" {
		fmt.Fprintf(&out, "agent:   %s\ncost:    $%.2f; tokens: %d in, %d out, %d read from cache\n",
			term.Line(r.Provider+" "+r.Model+" "+r.Effort), u.CostUSD, u.Input, u.Output, u.CacheRead)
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
