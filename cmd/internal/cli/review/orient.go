package review

import (
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/orient"
)

type OrientCmd struct {
	ID   string   `arg:"" optional:"" help:"The row to print in full."`
	File []string `sep:"none" placeholder:"FILE" help:"A file to list the rows for; repeatable."`
	JSON bool     `name:"json" help:"Print JSON."`
}

func (c *OrientCmd) Run(env *cli.Env) error {
	if c.ID != "" && len(c.File) > 0 {
		return fault.New(fault.Invalid, "give a row's id or --file, not both").Then("phax orient --help")
	}
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		if len(p.Config.Orient.Argv) == 0 {
			return fault.New(fault.Invalid, "the project has no orient command").Then("set orient.command in phax.cue")
		}
		reply, err := orient.Ask(env.Ctx, e.Runner.Machine, p.Config, c.request(p.Root))
		switch {
		case err != nil:
			return err
		case c.ID == "":
			return c.printRows(env, reply.Rows)
		case reply.Row == nil:
			return fault.New(fault.Invalid, "the orient command has no row %q", c.ID).Then("phax orient --file FILE")
		case c.JSON:
			return cli.PrintJSON(env, reply)
		}
		env.Printf("%s\n\n%s\n", reply.Row, strings.TrimSpace(reply.Row.Body))
		return nil
	})
}

func (c *OrientCmd) printRows(env *cli.Env, rows []orient.Row) error {
	if c.JSON {
		return cli.PrintJSON(env, struct {
			Rows []orient.Row `json:"rows"`
		}{append([]orient.Row{}, rows...)})
	}
	if len(rows) == 0 {
		env.Notef("no rows")
	}
	for _, row := range rows {
		env.Printf("%s\n", row)
	}
	return nil
}

// request names files from the repository's root, as a phase's are.
func (c *OrientCmd) request(root string) orient.Request {
	if c.ID != "" {
		return orient.Request{Expand: c.ID}
	}
	here, _ := filepath.Abs(".")
	here, _ = filepath.EvalSymlinks(here)
	files := []string{}
	for _, file := range c.File {
		if !filepath.IsAbs(file) {
			file = filepath.Join(here, file)
		}
		if inside, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(inside) {
			file = inside
		}
		files = append(files, file)
	}
	return orient.Request{Files: files}
}
