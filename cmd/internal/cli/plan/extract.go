package plan

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/extract"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/exec/action/freeform"
	"phax.dev/phax/exec/fault"
)

type ExtractCmd struct {
	File    string `arg:"" optional:"" help:"The plan in Markdown."`
	PlanMd  string `placeholder:"FILE" help:"The same, as a flag."`
	Out     string `short:"o" placeholder:"FILE" help:"Where to write: a .cue or .json file. Default: CUE on stdout."`
	Force   bool   `help:"Replace that file if it exists."`
	Refresh bool   `help:"Ask the model again, although its answer is cached."`
	Model   string `help:"The model for free-form text, instead of agent.extractPlan.model."`
	Effort  string `help:"Its effort level."`
}

func (ExtractCmd) Help() string {
	return "A plan with phase headings is read with no model. " +
		"Other text goes to one model call without tools, whose answer is checked and cached."
}

func (c *ExtractCmd) Run(env *cli.Env) error {
	path := cmp.Or(c.PlanMd, c.File)
	if err := c.checkFlags(path); err != nil {
		return err
	}
	if err := c.findPhases(env, path); err != nil {
		return err
	}
	plan, err := env.Plan(cli.BareProject(), path, nil)
	if err != nil {
		return err
	}
	convert := extract.CUE
	if c.format() == ".json" {
		convert = extract.JSON
	}
	text, _ := source.Read(path, new(diag.List))
	content, err := convert(plan, markdown.ReadExtras(text))
	if err != nil {
		return err
	}
	return c.write(env, content)
}

func (c *ExtractCmd) format() string { return filepath.Ext(cmp.Or(c.Out, ".cue")) }

func (c *ExtractCmd) checkFlags(path string) error {
	if !markdown.Is(path) || (c.PlanMd != "" && c.File != "") {
		return fault.New(fault.Invalid, "name one plan in Markdown").
			Then("phax extract-plan --plan-md plan.md --out plan.cue")
	}
	if c.format() != ".cue" && c.format() != ".json" {
		return fault.New(fault.Invalid, "--out must end in .cue or .json").Then("phax extract-plan --help")
	}
	if _, err := os.Lstat(c.Out); err == nil && !c.Force {
		return fault.New(fault.Invalid, "%s exists already", c.Out).
			Then("phax extract-plan --plan-md %s --out %s --force", dag.Quote(path), dag.Quote(c.Out))
	}
	return nil
}

// findPhases asks a model, if the plan needs one.
func (c *ExtractCmd) findPhases(env *cli.Env, path string) error {
	doc, err := freeform.Pending(env.Ctx, path, c.Refresh)
	if err != nil || doc == nil {
		return err
	}
	p, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	extractor := freeform.Extractor{
		Project: p,
		Choice:  cli.ChoiceOver(p.Config.Agent.ExtractPlan, c.Model, c.Effort),
		Notify:  env.Note,
	}
	_, err = extractor.Extract(env.Ctx, routing, doc)
	return err
}

func (c *ExtractCmd) write(env *cli.Env, content []byte) error {
	if c.Out == "" {
		env.Printf("%s", content)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(c.Out), 0o755); err != nil {
		return err
	}
	if err := renameio.WriteFile(c.Out, content, 0o644); err != nil {
		return err
	}
	env.Printf("%s\n", c.Out)
	return nil
}
