package inspect

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	xterm "golang.org/x/term"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

type ReportCmd struct {
	Name          string `arg:"" optional:"" name:"run" help:"The run. Only --bug does without one."`
	HTML          bool   `name:"html" xor:"form" help:"Write one offline page: graph, timeline, diffs, gate logs and cost."`
	Bug           bool   `xor:"form" help:"Write a bundle for a bug report. Nothing is sent."`
	Output        string `short:"o" placeholder:"FILE" help:"Where to write the page or the bundle."`
	Conversations bool   `help:"With --bug, add prompts and transcripts, which quote your source."`
	JSON          bool   `name:"json" help:"Print JSON: the report, or where the page or bundle is."`
}

func (*ReportCmd) Help() string {
	return `Without -o, a page goes to stdout if that is redirected. Otherwise a page or bundle is
written under phax's own folder, which keeps the checkout clean, and its path is printed.`
}

// writtenReport is what --json prints of a page or a bundle.
type writtenReport struct {
	Path  string   `json:"path"`
	Files []string `json:"files,omitempty"`
}

func (c *ReportCmd) Run(env *cli.Env) error {
	switch {
	case c.Conversations && !c.Bug:
		return fault.New(fault.Invalid, "--conversations is for --bug").Then("phax report --help")
	case c.Bug:
		return c.bug(env)
	case c.Name == "":
		return fault.New(fault.Invalid, "name the run to report on").Then("phax ls")
	case c.Output != "" && !c.HTML:
		return fault.New(fault.Invalid, "-o is for --html and --bug").Then("phax report --help")
	}
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		history, err := e.Store.History(c.Name)
		if err != nil {
			return err
		}
		if !history[0].Time.Equal(run.Started) {
			return fault.New(fault.Locked, "run %s has just been started again", c.Name).
				Then("phax status %s --watch", c.Name)
		}
		v, err := view.Read(e.Repo, run)
		if err != nil {
			return err
		}
		r := report.Of(v, history)
		switch {
		case c.HTML:
			return c.page(env, e, run, r)
		case c.JSON:
			return cli.PrintJSON(env, r)
		}
		env.Printf("%s", r.Text())
		return nil
	})
}

func (c *ReportCmd) page(env *cli.Env, e *engine.Engine, run *state.Run, r report.Report) error {
	write := func(w io.Writer) error {
		return r.HTML(env.Ctx, w, report.Sources{Repo: e.Repo, Store: e.Store, Masker: mask.ForRun(e, run.Spec)})
	}
	if c.Output == "" && !c.JSON && !xterm.IsTerminal(int(env.Stdout.Fd())) {
		return write(env.Stdout)
	}
	path, err := c.save(env, filepath.Join(e.Store.RunDir(c.Name), "report.html"), write)
	if err != nil {
		return err
	}
	return c.announce(env, writtenReport{Path: path})
}

// save writes to the file that -o names, or else to fallback. It returns "" for -o -, which is stdout.
func (c *ReportCmd) save(env *cli.Env, fallback string, write func(io.Writer) error) (path string, err error) {
	path = c.Output
	switch path {
	case "-":
		return "", write(env.Stdout)
	case "":
		path = fallback
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", fault.New(fault.Invalid, "cannot write the report: %v", err).Then("choose another file with -o")
	}
	return path, errors.Join(write(file), file.Close())
}

func (c *ReportCmd) announce(env *cli.Env, written writtenReport) error {
	switch {
	case written.Path == "":
	case c.JSON:
		return cli.PrintJSON(env, written)
	default:
		env.Printf("%s\n", written.Path)
	}
	return nil
}
