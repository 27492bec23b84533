package plan

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/extract"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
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
	return "A plan with phase headings is read with no model. Other text goes to one model call without tools, whose answer is checked and cached."
}

func (c *ExtractCmd) Run(env *cli.Env) error {
	path, format := cmp.Or(c.PlanMd, c.File), filepath.Ext(cmp.Or(c.Out, ".cue"))
	if !markdown.Is(path) || (c.PlanMd != "" && c.File != "") {
		return fault.New(fault.Invalid, "name one plan in Markdown").Then("phax extract-plan --plan-md plan.md --out plan.cue")
	}
	if format != ".cue" && format != ".json" {
		return fault.New(fault.Invalid, "--out must end in .cue or .json").Then("phax extract-plan --help")
	}
	if _, err := os.Lstat(c.Out); err == nil && !c.Force {
		return fault.New(fault.Invalid, "%s exists already", c.Out).
			Then("phax extract-plan --plan-md %s --out %s --force", dag.Quote(path), dag.Quote(c.Out))
	}
	choice := dag.Choice{Model: c.Model, Effort: c.Effort}
	if _, err := ExtractFreeForm(env, Extraction{Path: path, Refresh: c.Refresh, Choice: choice}); err != nil {
		return err
	}
	plan, err := env.Plan(cli.BareProject(), path, nil)
	if err != nil {
		return err
	}
	text, _ := source.Read(path, new(diag.List))
	write := extract.CUE
	if format == ".json" {
		write = extract.JSON
	}
	content, err := write(plan, markdown.ReadExtras(text))
	if err != nil {
		return err
	}
	if c.Out == "" {
		env.Printf("%s", content)
		return nil
	}
	if err := writeWhole(c.Out, content); err != nil {
		return err
	}
	env.Printf("%s\n", c.Out)
	return nil
}

// writeWhole replaces a file in one step, and makes its folder.
func writeWhole(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644)
}
